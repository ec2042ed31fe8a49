import { error, type Finding, warning } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { LIMITS } from "../formats/limits.ts";
import { type Connection, connect } from "../mcp/connect.ts";
import { withDeadline } from "../mcp/deadline.ts";
import { summary } from "../mcp/failure.ts";
import { type Listing, listExtras, listTools } from "../mcp/list.ts";
import type { ProbeLaunch } from "./probe-launch.ts";

/** A slow start must not leave the list with no time at all. */
const LEAST_STEP_MS = 1000;
const ENVELOPE_BYTES = 64 * 1024;

export interface Observation {
  listing: Listing;
  serverInfo?: { name: string; version: string; title?: string; description?: string; websiteUrl?: string };
  /** From the start to the tool list. */
  startMs: number;
}

/** Starts a server, lists all that it offers and stops it. It never calls a tool. Throws a `FindingError`. */
export async function observe({ launch, start, cleanUp }: ProbeLaunch, timeoutMs: number): Promise<Observation> {
  const began = performance.now();
  const elapsed = () => Math.round(performance.now() - began);
  const remaining = () => Math.max(LEAST_STEP_MS, timeoutMs - elapsed());
  let connection: Connection | undefined;
  try {
    connection = await connect(launch, { ...start, timeoutMs, maxMessageBytes: LIMITS.toolListBytes + ENVELOPE_BYTES });
    const tools = await listTools(connection, remaining());
    const startMs = elapsed();
    const unhealthy = await checkHealthPath(connection, remaining());
    const extras = await listExtras(connection, remaining());
    const findings = [...tools.findings, ...unhealthy, ...extras.findings, ...noiseFindings(connection)];
    return { listing: { ...tools, ...extras, findings }, serverInfo: connection.client.getServerVersion(), startMs };
  } finally {
    // The user's own container is ended by its closed stdin, not by a kill of the `docker` command.
    await connection?.close(launch.process?.command === "docker" ? undefined : "now");
    await cleanUp?.();
  }
}

function noiseFindings({ server: { noise } }: Connection): Finding[] {
  if (noise.length === 0) return [];
  return [
    warning("PROBE_STDOUT_NOISE", {
      what: `The server prints ${quoted(noise[0])} on stdout`,
      why: "Stdout is for protocol messages alone, and some clients disconnect at anything else.",
      ...((noise.length > 1 || noise[0]?.includes('"')) && { detail: noise.join("\n") }),
      fix: "Print it on stderr, or set the flag or variable that turns it off.",
    }),
  ];
}

async function checkHealthPath({ server: { launch, http } }: Connection, timeoutMs: number): Promise<Finding[]> {
  if (launch.transport === "stdio" || !launch.healthUrl || !http) return [];
  const { healthUrl, headers } = launch;
  const fault = await withDeadline(timeoutMs, undefined, async (signal) => {
    // A redirect could take the entry's headers, and this request, anywhere.
    const response = await http.fetch(healthUrl, { headers, signal, redirect: "manual" });
    await response.body?.cancel();
    return response.ok ? undefined : `answered with HTTP ${response.status}`;
  }).catch((cause) => `did not answer (${summary(cause)})`);
  if (!fault) return [];
  return [
    error("PROBE_HEALTH_PATH", {
      what: `The health path ${new URL(healthUrl).pathname} ${fault}`,
      why: "A client that watches it takes the server for broken.",
      fix: "Correct `health_path`, or remove it.",
    }),
  ];
}
