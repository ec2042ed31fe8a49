import { error, type Finding, FindingError, messageOf } from "../../findings/finding.ts";
import { counted, oneLine, truncate } from "../../findings/text.ts";
import { exitAfterDisconnect } from "../../mcp/deadline.ts";
import type { StartedServer } from "../../mcp/start.ts";
import { TOO_DEEP } from "../protocol/messages.ts";

/** A request that got no answer that could be passed on. Only an `unsent` one is known not to have run. */
export class Unanswered extends Error {
  readonly outcome: "unsent" | "lost" | "timeout" | "cancelled" | "too_deep";

  constructor(outcome: Unanswered["outcome"], cause?: unknown) {
    super(outcome, { cause });
    this.outcome = outcome;
  }
}

const ASK_FOR_LESS = "Check whether it had its effect, then ask for less at a time.";

/** The size limit that ended the connection, if one did. */
function passedLimit(causes: unknown[]): Finding | undefined {
  const findings = causes.flatMap((cause) => (cause instanceof FindingError ? cause.findings : []));
  return findings.find(({ code }) => code === "LIMIT_EXCEEDED");
}

export async function explainUnanswered(
  { outcome, cause }: Unanswered,
  server: StartedServer,
  timeoutMs: number,
): Promise<Finding> {
  if (outcome === "timeout") {
    return error("HUB_CALL_TIMEOUT", {
      what: `The server gave no answer or progress for ${counted(timeoutMs / 1000, "second")}`,
      why: "The call was cancelled, but it may have had its effect.",
      fix: "If the tool is only slow, raise --call-timeout.",
      detail: server.stderr() || undefined,
    });
  }
  if (outcome === "too_deep") {
    const why = "The call ran, but its answer cannot be passed on.";
    return error("LIMIT_EXCEEDED", { what: `The server's answer ${TOO_DEEP}`, why, fix: ASK_FOR_LESS });
  }
  const { describeExit } = await import("../../process/process-tree.ts");
  const exit = await exitAfterDisconnect(server.exited);
  const lastRequest = server.http?.lastOutcome();
  const limit = passedLimit([cause, exit?.error, lastRequest && "error" in lastRequest && lastRequest.error]);
  if (limit && outcome === "lost") {
    const why = "The server sent too much at once, so the hub stopped reading. The call may have run.";
    return { ...limit, why, fix: ASK_FOR_LESS };
  }
  const reason = cause ? ` (${truncate(oneLine(messageOf(cause)), 300)})` : "";
  return error("HUB_CONNECTION_LOST", {
    what: exit ? `The server ${describeExit(exit)} before it answered` : `The connection failed${reason}`,
    why: outcome === "unsent" ? "The call did not run." : "The call may have run, so it was not sent again.",
    fix: `${outcome === "unsent" ? "Call" : "Check whether it had its effect, then call"} again: the hub reconnects.`,
    detail: server.stderr() || undefined,
  });
}
