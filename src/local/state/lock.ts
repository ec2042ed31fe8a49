import { setTimeout as sleep } from "node:timers/promises";
import { error, FindingError } from "../../findings/finding.ts";
import { errorCode } from "../../formats/files.node.ts";
import { statePath } from "./home.ts";
import { makePrivateFolder } from "./private-files.ts";

/** A lock this old was left by a command that was killed. */
const STALE_MS = 5000;
const TIMEOUT_MS = 60_000;

/** Runs a short change of the local state while no other hive-mcp command makes one. */
export async function withLock<T>(change: () => T | Promise<T>): Promise<T> {
  const { lockSync } = await import("proper-lockfile");
  makePrivateFolder(statePath());
  const take = (name: string) => lockSync(statePath(name), { realpath: false, stale: STALE_MS });

  // Two commands that find the same stale lock would both take it over, so a second lock lets only one try at a time.
  function tryLock(): (() => void) | undefined {
    let endTurn: (() => void) | undefined;
    try {
      endTurn = take("turn");
      return take("installed.json");
    } catch (cause) {
      if (errorCode(cause) === "ELOCKED") return undefined;
      throw cause;
    } finally {
      endTurn?.();
    }
  }

  for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await sleep(10 + Math.random() * 60)) {
    const release = tryLock();
    if (!release) continue;
    try {
      return await change();
    } finally {
      release();
    }
  }
  throw new FindingError(
    error("STATE_LOCKED", {
      what: `${statePath("installed.json.lock")} has been held for a minute`,
      why: "Another hive-mcp command is changing the installed servers.",
      fix: "Wait for it to end, then run this command again.",
    }),
  );
}
