import { startsContainer } from "../ecosystems/package-command.ts";
import { error, type Finding, warning } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { LIMITS } from "../formats/limits.ts";
import type { Tool } from "../formats/types.ts";
import type { Connection } from "../mcp/connect.ts";
import { withDeadline } from "../mcp/deadline.ts";
import { summary } from "../mcp/failure.ts";
import type { ClientSettings } from "../mcp/list-variants.ts";
import { type Observation, startAndList } from "../mcp/start-and-list.ts";
import type { ProbeLaunch } from "./probe-launch.ts";
import type { Trial } from "./trial/trial.ts";

export type { Observation };

/** Room for the JSON-RPC message around the largest tool list. */
const ENVELOPE_BYTES = 64 * 1024;

/** Starts a server, lists all that it offers and stops it. Only a `trial` calls a tool. Throws a `FindingError`. */
export const observe = (launch: ProbeLaunch, timeoutMs: number, trial?: Trial): Promise<Observation> =>
  startOnce(launch, timeoutMs, {
    ...trial?.watch(launch.start),
    async check(connection, timeLeftMs, { tools }) {
      const findings = [...(await checkHealthPath(connection, timeLeftMs)), ...noiseFindings(connection)];
      await trial?.run(connection, tools, timeoutMs);
      return findings;
    },
  });

/** Starts a server only to see which tools it offers to this client. */
export const listAs = async (client: ClientSettings, launch: ProbeLaunch, timeoutMs: number): Promise<Tool[]> =>
  (await startOnce(launch, timeoutMs, client)).listing.tools;

async function startOnce(
  { launch, start, cleanUp }: ProbeLaunch,
  timeoutMs: number,
  options: Partial<Parameters<typeof startAndList>[1]>,
): Promise<Observation> {
  try {
    return await startAndList(launch, {
      ...start,
      ...options,
      timeoutMs,
      maxMessageBytes: LIMITS.toolListBytes + ENVELOPE_BYTES,
      // Killing the `docker` command would leave its container running. Closing its stdin ends both.
      killWhenDone: !startsContainer(launch.process),
    });
  } finally {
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
