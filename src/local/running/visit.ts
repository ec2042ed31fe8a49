import { error, type Finding, findingsOf } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { isSecret } from "../../launch/credentials.ts";
import type { Launch } from "../../launch/resolve.ts";
import { commandLine } from "../../launch/shell.ts";
import { placeLaunch } from "../../mcp/address.ts";
import { type Connection, type ConnectOptions, connect } from "../../mcp/connect.ts";
import { type Listing, listExtras, listTools } from "../../mcp/list.ts";
import { removeFolder } from "../../process/temp-folders.ts";
import { withoutSecrets } from "../servers/secrets.ts";
import { type InstalledServer, knownListing, runnableManifest, usersLaunch } from "../servers/servers.ts";
import { setCommand } from "../servers/settings.ts";
import { storedTokens } from "./sign-in.ts";
import { withStandIns } from "./stand-ins.ts";

/** What came of starting a server once. `signIn` is an OAuth server that answered, but shows nothing to a stranger. */
export type Visit = { listing: Listing; milliseconds: number } | { signIn: true } | { failure: Finding };

export interface VisitOptions {
  /** In seconds. */
  timeout?: number;
  /** The command that takes a new value, without its `--set`. */
  retry?: string[];
}

const TIMEOUT_SECONDS = 30;
/** A runner may have to fetch its package first. */
const UNINSTALLED_SECONDS = 120;

function timeLimit({ manifest }: InstalledServer, { process }: Launch, seconds: number | undefined): number {
  const usual = /^(npx|uvx|docker)$/.test(process?.command ?? "") ? UNINSTALLED_SECONDS : TIMEOUT_SECONDS;
  return 1000 * (seconds ?? Math.max(usual, manifest.probe?.timeout_seconds ?? 0));
}

/** Starts the server as the user runs it. Throws the probe's `FindingError`, which `forUser` makes fit to show. */
export async function connectServer(
  server: InstalledServer,
  { timeout, authProvider }: Pick<VisitOptions, "timeout"> & Pick<ConnectOptions, "authProvider"> = {},
): Promise<Connection> {
  const { transport, values } = server;
  const { launch, folder } = await placeLaunch({ manifest: runnableManifest(server), transport, values });
  const cleanUp = () => folder && removeFolder(folder);
  try {
    const timeoutMs = timeLimit(server, launch, timeout);
    const connection = await connect(usersLaunch(server, launch), { timeoutMs, authProvider });
    return { ...connection, close: (how) => connection.close(how).finally(cleanUp) };
  } catch (cause) {
    cleanUp();
    throw cause;
  }
}

/** Starts the server, lists what it offers, and stops it. */
export async function visit(server: InstalledServer, { timeout, retry }: VisitOptions = {}): Promise<Visit> {
  const start = performance.now();
  try {
    const connection = await connectServer(server, {
      timeout,
      authProvider: usesOAuth(server) ? storedTokens(server) : undefined,
    });
    try {
      const timeoutMs = timeLimit(server, connection.server.launch, timeout);
      const tools = await listTools(connection, timeoutMs);
      const milliseconds = Math.round(performance.now() - start);
      const extras = await listExtras(connection, timeoutMs);
      const live = { ...tools, ...extras, findings: [...tools.findings, ...extras.findings] };
      return {
        listing: server.kind === "registry" ? await withStandIns(server, knownListing(server), live) : live,
        milliseconds,
      };
    } finally {
      await connection.close();
    }
  } catch (cause) {
    const [finding] = findingsOf(cause) as [Finding];
    if (finding.code === "PROBE_AUTH_REQUIRED" && server.manifest.auth === "oauth") return { signIn: true };
    return { failure: forUser(server, finding, retry) };
  }
}

/** A user's own server that is given no credential may want a sign-in, though nothing says so. */
export const usesOAuth = (server: InstalledServer): boolean =>
  server.manifest.auth === "oauth" || (server.kind !== "registry" && !sendsCredential(server));

const sendsCredential = ({ manifest, transport, overrides }: InstalledServer): boolean =>
  Object.keys({ ...manifest[transport]?.headers, ...overrides.headers }).length > 0 ||
  Boolean(manifest.credentials?.length);

const AUTH_WORDS =
  /\b40[13]\b|unauthori[sz]ed|forbidden|authenticat|(invalid|missing|expired|bad).{0,20}(key|token|credential)/i;

/** The credentials that a server's own words name, or else all its secret ones if it complains of authorization. */
function blamedCredentials({ manifest }: InstalledServer, { code, what, detail = "" }: Finding): string[] {
  const { credentials = [] } = manifest;
  const words = `${what}\n${detail}`;
  const named = credentials.filter(({ env_var }) => words.includes(env_var));
  const isAboutAuth = code === "PROBE_AUTH_REQUIRED" || AUTH_WORDS.test(words);
  return (named.length > 0 ? named : isAboutAuth ? credentials.filter(isSecret) : []).map(({ env_var }) => env_var);
}

/** The probe speaks to an entry's author. A user gets Hive's code, a fix that a user can make, and no secret. */
export const forUser = (server: InstalledServer, finding: Finding, retry = ["config", server.name]): Finding =>
  reworded(server, withoutSecrets(server, finding), retry);

function reworded(server: InstalledServer, finding: Finding, retry: string[]): Finding {
  const { name, manifest, kind } = server;
  if (!finding.code.startsWith("PROBE_")) return finding;
  const { why, detail } = finding;
  const what = finding.what.replace(/^The server|^/, (lead) => quoted(name) + (lead ? "" : ": "));
  const told = { what, why, detail };
  const again = retry[0] === "config" ? ["doctor", name] : retry;
  const blamed = blamedCredentials(server, finding);
  if (blamed.length > 0) return error("MCP_AUTH_MISSING", { ...told, fix: setCommand(retry, blamed) });
  if (finding.code === "PROBE_AUTH_REQUIRED") {
    const orSignIn = usesOAuth(server) ? " (or, for OAuth, call one of its tools through `hive-mcp serve`)" : "";
    return error("MCP_AUTH_MISSING", {
      ...told,
      fix: `${commandLine(...retry)} --header 'Authorization: Bearer …'${orSignIn}`,
    });
  }
  if (finding.code === "PROBE_TIMEOUT")
    return error("MCP_CONNECT_TIMEOUT", {
      ...told,
      fix: `If it is only slow: ${commandLine(...again, "--timeout", "300")}`,
    });

  const needs = manifest.prerequisites?.length ? `See to what it needs (${manifest.prerequisites.join(" ")})` : "";
  const advice = finding.code === "PROBE_EXITED" ? "Mend what its output names" : finding.fix.replace(/\.$/, "");
  const fix = `${needs || advice}, then run: ${commandLine(...again)}`;
  if (finding.code === "PROBE_COMMAND_NOT_FOUND") return error("SERVER_RUNTIME_MISSING", { ...told, fix });
  if (finding.code === "PROBE_TRANSPORT_MISMATCH") {
    const other = server.transport === "sse" ? "http" : "sse";
    const readd = `${commandLine("remove", name)} && ${commandLine("add", "--name", name, "--transport", other, "--url")} …`;
    return error("MCP_PROTOCOL_MISMATCH", { ...told, fix: kind === "registry" ? commandLine("update", name) : readd });
  }
  const isProtocol = finding.code === "PROBE_PROTOCOL" || finding.code === "PROBE_NOT_MCP";
  return error(isProtocol ? "MCP_PROTOCOL_MISMATCH" : "MCP_HEALTH_FAILED", { ...told, fix });
}
