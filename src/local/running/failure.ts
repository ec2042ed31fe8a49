import { about, error, type Finding, serverOutput, withSubject } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { isSecret } from "../../launch/credentials.ts";
import { commandLine } from "../../launch/shell.ts";
import { HOW_TO_GET_A_SANDBOX } from "../../process/sandbox.ts";
import { Refusals } from "../confine/refusals.ts";
import { withoutSecrets } from "../servers/secrets.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { setCommand } from "../servers/settings.ts";

/** The user's own server has no manifest to say that it uses OAuth, so it may if it is given no credential. */
export const usesOAuth = (server: InstalledServer): boolean =>
  server.manifest.auth === "oauth" || (server.kind !== "registry" && !sendsCredential(server));

const sendsCredential = ({ manifest, transport, overrides }: InstalledServer): boolean =>
  Object.keys({ ...manifest[transport]?.headers, ...overrides.headers }).length > 0 ||
  Boolean(manifest.credentials?.length);

const AUTH_WORDS =
  /\b40[13]\b|unauthori[sz]ed|forbidden|authenticat|(invalid|missing|expired|bad).{0,20}(key|token|credential)/i;

/** Guesses from a server's own output which credentials are wrong: those that it names, or all secret ones after an authorization error. */
function blamedCredentials({ manifest }: InstalledServer, finding: Finding): string[] {
  const { credentials = [] } = manifest;
  const words = serverOutput(finding);
  const named = credentials.filter(({ env_var }) => words.includes(env_var));
  const isAboutAuth =
    finding.code === "PROBE_AUTH_REQUIRED" || [401, 403].includes(finding.http_status ?? 0) || AUTH_WORDS.test(words);
  return (named.length > 0 ? named : isAboutAuth ? credentials.filter(isSecret) : []).map(({ env_var }) => env_var);
}

/** Rewrites a finding that was made for an entry's author. A user gets Hive's error code, a fix that a user can make, and no secret. */
export function explainToUser(server: InstalledServer, finding: Finding, retry = ["config", server.name]): Finding {
  return blamedOnSandbox(server, finding, retry) ?? reworded(server, withoutSecrets(server, finding), retry);
}

/** A confined server's start may have failed because of something that it was refused, or because of the sandbox itself. */
function blamedOnSandbox(server: InstalledServer, finding: Finding, retry: string[]): Finding | undefined {
  const refusals = Refusals.of(server);
  if (!refusals || !finding.code.startsWith("PROBE_")) return undefined;
  // Only `install` takes the flags before there is a server to configure.
  const command = retry[0] === "install" && !server.project ? retry : ["config", server.name];
  const turnOff = commandLine(...command, "--no-confine");
  const { detail = "" } = withoutSecrets(server, finding);
  if (/^(bwrap|network guard):/.test(detail) || (finding.code === "PROBE_COMMAND_NOT_FOUND" && !detail))
    return error("SANDBOX_UNAVAILABLE", {
      ...about(quoted(server.name), "is confined, and its sandbox could not be made"),
      why: "It is never started outside the sandbox unless you say so.",
      detail: detail || "bwrap is not on the PATH",
      fix: `${HOW_TO_GET_A_SANDBOX} To run it with all of your permissions: ${turnOff}`,
    });
  const plain = reworded(server, withoutSecrets(server, finding), retry);
  const refused = withoutSecrets(server, refusals.explain(serverOutput(finding), 0, command));
  if (refused.length === 0)
    return finding.code === "PROBE_EXITED" && plain.code !== "MCP_AUTH_MISSING"
      ? { ...plain, fix: `${plain.fix}\nIt is confined. If that is the cause: ${turnOff}` }
      : plain;
  const why = [plain.why, ...refused.map(({ what }) => `${what}.`)].join(" ");
  return { ...plain, why, fix: [...refused.map(({ fix }) => fix), `Otherwise: ${plain.fix}`].join("\n") };
}

function reworded(server: InstalledServer, finding: Finding, retry: string[]): Finding {
  const { name, manifest, kind } = server;
  if (!finding.code.startsWith("PROBE_")) return finding;
  const { why, detail } = finding;
  const { what, subject } = withSubject(finding, quoted(name));
  const parts = { what, subject, why, detail };
  const again = retry[0] === "config" ? ["doctor", name] : retry;
  const blamed = blamedCredentials(server, finding);
  if (blamed.length > 0) return error("MCP_AUTH_MISSING", { ...parts, fix: setCommand(retry, blamed) });
  if (finding.code === "PROBE_AUTH_REQUIRED") {
    const orSignIn = usesOAuth(server) ? " (or, for OAuth, call one of its tools through `hive-mcp serve`)" : "";
    return error("MCP_AUTH_MISSING", {
      ...parts,
      fix: `${commandLine(...retry)} --header 'Authorization: Bearer …'${orSignIn}`,
    });
  }
  if (finding.code === "PROBE_TIMEOUT")
    return error("MCP_CONNECT_TIMEOUT", {
      ...parts,
      fix: `If it is only slow: ${commandLine(...again, "--timeout", "300")}`,
    });

  const needs = manifest.prerequisites?.length ? `Set up what it needs (${manifest.prerequisites.join(" ")})` : "";
  const advice =
    finding.code === "PROBE_EXITED" ? "Correct the error in the server's output above" : finding.fix.replace(/\.$/, "");
  const fix = `${needs || advice}, then run: ${commandLine(...again)}`;
  if (finding.code === "PROBE_COMMAND_NOT_FOUND") return error("SERVER_RUNTIME_MISSING", { ...parts, fix });
  if (finding.code === "PROBE_TRANSPORT_MISMATCH") {
    const other = server.transport === "sse" ? "http" : "sse";
    const readd = `${commandLine("remove", name)} && ${commandLine("add", "--name", name, "--transport", other, "--url")} …`;
    return error("MCP_PROTOCOL_MISMATCH", { ...parts, fix: kind === "registry" ? commandLine("update", name) : readd });
  }
  const isProtocol = finding.code === "PROBE_PROTOCOL" || finding.code === "PROBE_NOT_MCP";
  return error(isProtocol ? "MCP_PROTOCOL_MISMATCH" : "MCP_HEALTH_FAILED", { ...parts, fix });
}
