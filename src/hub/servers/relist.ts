import { setTimeout as delay } from "node:timers/promises";
import { FindingError } from "../../findings/finding.ts";
import { findingsIn } from "../log.ts";
import type { Link } from "./link.ts";
import type { UpstreamHooks } from "./upstream-hooks.ts";

const RELIST_TIMEOUT_MS = 10_000;
/** A server that answers `tools/list` with an error is asked again. It is replaced only if that keeps happening. */
const RELIST_ERRORS = { perCall: 2, beforeRestart: 6, pauseMs: 200 };

/** Whether a failed list was an error from the server, which shows that it is still there. */
function hasAnswered({ connection }: Link, cause: unknown): boolean {
  const outcome = connection.server.http?.lastOutcome();
  const isServerError = outcome !== undefined && "status" in outcome && outcome.status >= 500;
  return isServerError || findingsIn(cause).some(({ code }) => code === "PROBE_LIST_FAILED");
}

/** Lists a running server's tools again. A server that gives no answer is stopped, so that the next call starts a new one. */
export async function relist(
  link: Link,
  hooks: UpstreamHooks,
  callTimeoutMs: number,
  listTools: (timeoutMs: number) => Promise<void>,
): Promise<void> {
  // Some servers answer one request at a time, so a busy one gets as long as a call does.
  const timeoutMs = link.isBusy ? callTimeoutMs : Math.min(RELIST_TIMEOUT_MS, callTimeoutMs);
  for (let attempt = 1; ; attempt++) {
    try {
      await listTools(timeoutMs);
      link.listErrors = 0;
      return;
    } catch (cause) {
      if (link.isRetired) return;
      const explained = new FindingError(findingsIn(cause).map(hooks.explain));
      hooks.onRelistFailed?.(explained);
      if (!hasAnswered(link, cause) || ++link.listErrors >= RELIST_ERRORS.beforeRestart) return link.retire();
      if (attempt < RELIST_ERRORS.perCall) await delay(RELIST_ERRORS.pauseMs);
      else if (hooks.enforcesContract) throw explained;
      else return;
    }
  }
}
