import { error, type Finding, messageOf } from "../../findings/finding.ts";
import { counted, oneLine, truncate } from "../../findings/text.ts";
import { exitAfterDisconnect } from "../../mcp/deadline.ts";
import type { StartedServer } from "../../mcp/start.ts";

/** A request that got no answer. Only an `unsent` one is known not to have run. */
export class Unanswered extends Error {
  readonly outcome: "unsent" | "lost" | "timeout" | "cancelled";

  constructor(outcome: Unanswered["outcome"], cause?: unknown) {
    super(outcome, { cause });
    this.outcome = outcome;
  }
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
  const { describeExit } = await import("../../process/process-tree.ts");
  const exit = await exitAfterDisconnect(server.exited);
  const reason = cause ? ` (${truncate(oneLine(messageOf(cause)), 300)})` : "";
  return error("HUB_CONNECTION_LOST", {
    what: exit ? `The server ${describeExit(exit)} before it answered` : `The connection failed${reason}`,
    why: outcome === "unsent" ? "The call did not run." : "The call may have run, so it was not sent again.",
    fix: `${outcome === "unsent" ? "Call" : "Check whether it had its effect, then call"} again: the hub reconnects.`,
    detail: server.stderr() || undefined,
  });
}
