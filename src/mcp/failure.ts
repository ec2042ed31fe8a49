import { existsSync } from "node:fs";
import { ProtocolError } from "@modelcontextprotocol/client";
import { about, error, type Finding, FindingError, messageOf } from "../findings/finding.ts";
import { counted, oneLine, quoted, truncate } from "../findings/text.ts";
import { errorCode } from "../formats/files.node.ts";
import { parseOrUndefined } from "../formats/json-value.ts";
import { PrivateAddressError, rootCause } from "../network/unreachable.ts";
import { describeExit, type Exit } from "../process/process-tree.ts";
import { Exited, exitAfterDisconnect, TimedOut } from "./deadline.ts";
import type { HttpOutcome } from "./http-channel.ts";
import type { StartedServer } from "./start.ts";

const NO_TOOLS = "A client would get no tools.";
const CHECK_URL = "Check the URL: it must be the MCP endpoint itself, which often ends in /mcp or /sse.";

/** Says why a server did not answer, with the end of its output. */
export async function explainFailure(cause: unknown, server: StartedServer): Promise<Finding> {
  const isStillRunning = cause instanceof ProtocolError || cause instanceof TimedOut;
  const exit = isStillRunning ? undefined : await exitAfterDisconnect(server.exited);
  const finding = findingFor(exit ? new Exited(exit) : cause, server);
  const detail = [finding.detail, ...server.noise, server.stderr()].filter(Boolean).join("\n");
  return detail ? error(finding.code, { ...finding, detail }) : finding;
}

function findingFor(cause: unknown, server: StartedServer): Finding {
  if (cause instanceof Exited) return exitFinding(cause.exit, server);
  const outcome = server.http?.lastOutcome();
  const overHttp = outcome && httpFinding(outcome, cause);
  if (overHttp) return overHttp;
  if (cause instanceof TimedOut) return timeoutFinding(cause, server);
  return error("PROBE_PROTOCOL", {
    ...about("The server", `did not answer as MCP requires: ${summary(cause)}`),
    server_text: summary(cause),
    why: NO_TOOLS,
    fix: "Check that the launch starts an MCP server, and that the server has the values that it needs.",
  });
}

/** The SDK ends its message with the JSON of a schema's complaints. */
function withPlainIssues(message: string): string {
  const start = message.indexOf(": [");
  const issues = start < 0 ? undefined : parseOrUndefined(message.slice(start + 2));
  if (!Array.isArray(issues) || !issues.every((issue) => Array.isArray(issue?.path))) return message;
  return `${message.slice(0, start)}: ${issues.map((issue) => `\`${issue.path.join(".")}\` (${issue.message})`).join(", ")}`;
}

export const summary = (cause: unknown): string => truncate(oneLine(withPlainIssues(messageOf(cause))), 500);

function exitFinding(exit: Exit, { launch, stderr }: StartedServer): Finding {
  if (exit.error instanceof FindingError && exit.error.findings[0]) return exit.error.findings[0];
  const isMissingInSandbox = exit.code === 127 && /^(prlimit|relay): failed to execute/.test(stderr());
  // Node reports a missing working folder as a missing program.
  const cwd = launch.process?.cwd;
  if (exit.error && cwd && !existsSync(cwd)) {
    return error("PROBE_COMMAND_NOT_FOUND", {
      what: `The folder ${cwd} does not exist`,
      why: "The server starts in it.",
      fix: 'Make the folder, or correct the server\'s "cwd".',
    });
  }
  if (errorCode(exit.error) === "ENOENT" || isMissingInSandbox) {
    return error("PROBE_COMMAND_NOT_FOUND", {
      what: `The program ${quoted(launch.process?.command)} was not found`,
      why: "The server cannot be started without it.",
      fix: "Install it and put it on the PATH, or correct the command.",
    });
  }
  return error("PROBE_EXITED", {
    ...about("The server", `${describeExit(exit)} before it had answered`),
    why: NO_TOOLS,
    fix:
      exit.code === 0 || /^[ \t]*usage\b/im.test(stderr())
        ? "An argument is probably missing, such as `stdio`, `start` or `--stdio`: add it to `args`."
        : "Read its output: it may need an argument, a credential of the right form, or a newer runtime.",
  });
}

function timeoutFinding({ seconds }: TimedOut, { launch, noise }: StartedServer): Finding {
  if (noise.some((line) => /^[^{].*"jsonrpc"/s.test(line))) {
    return error("PROBE_PROTOCOL", {
      ...about("The server", "printed other text on the same line as its answer"),
      why: "A client cannot read that line, and waits for ever.",
      fix: "Print the text on stderr.",
    });
  }
  const missing = launch.transport === "stdio" ? "such as `--stdio`" : "such as the one that says where to listen";
  return error("PROBE_TIMEOUT", {
    ...about("The server", `did not answer within ${counted(seconds, "second")}`),
    why: NO_TOOLS,
    fix: launch.process
      ? `An argument may be missing, ${missing}: add it to \`args\`. If the server is only slow, give it more time.`
      : "Check that the server is running, or give it more time.",
  });
}

function httpFinding(outcome: HttpOutcome, cause: unknown): Finding | undefined {
  if ("error" in outcome) return connectionFinding(outcome.error);
  const { status, contentType, challenge } = outcome;
  // Many servers that take an API key send no challenge, but a web page that wants a password is not one of them.
  const isChallenge = status === 401 ? challenge !== null || !/html/i.test(contentType) : status === 403 && challenge;
  if (isChallenge) {
    return error("PROBE_AUTH_REQUIRED", {
      ...about("The server", `asks for authorization (HTTP ${status})`),
      why: "Its tools cannot be seen without a real credential.",
      fix: "Give it a valid credential, or sign in if it uses OAuth.",
    });
  }
  if (status >= 300) {
    return error("PROBE_HTTP_STATUS", {
      ...about("The server", `answered with HTTP ${status}`),
      why: NO_TOOLS,
      http_status: status,
      detail: summary(cause),
      fix: status >= 500 ? "The fault is the server's: read its log, or try again later." : CHECK_URL,
    });
  }
  if (status === 202 || /json|event-stream/i.test(contentType)) return undefined;
  return error("PROBE_NOT_MCP", {
    what: `The address answered with ${/html/i.test(contentType) ? "an HTML page" : quoted(contentType)}, not with MCP`,
    why: NO_TOOLS,
    fix: CHECK_URL,
  });
}

function connectionFinding(failure: unknown): Finding {
  const cause = rootCause(failure);
  if (cause instanceof FindingError && cause.findings[0]) return cause.findings[0];
  if (cause instanceof PrivateAddressError) {
    const fix = 'If it is meant to be reached, add the host to "private_hosts" in registry/settings.json.';
    return error("PROBE_NOT_RUN", { what: cause.message, why: "No request was sent.", fix });
  }
  if (["EAI_AGAIN", "ENETUNREACH", "ENETDOWN"].includes(errorCode(cause) ?? "")) {
    return error("PROBE_NEEDS_NETWORK", {
      what: `This machine cannot reach the network (${summary(cause)})`,
      why: "The server is remote.",
      fix: "Check the connection, then try again.",
    });
  }
  const isClosed = errorCode(cause) === "ECONNREFUSED";
  return error("PROBE_UNREACHABLE", {
    what: `${isClosed ? "The connection was refused: nothing listens there" : "The connection failed"} (${summary(cause) || errorCode(cause)})`,
    why: NO_TOOLS,
    fix: "Check the address, and that the server is running.",
  });
}
