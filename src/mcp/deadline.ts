import { setTimeout as delay } from "node:timers/promises";
import type { Exit } from "../process/process-tree.ts";

export class TimedOut extends Error {
  readonly seconds: number;

  constructor(milliseconds: number) {
    super("The time limit has passed");
    this.seconds = Math.ceil(milliseconds / 1000);
  }
}

export class Exited extends Error {
  readonly exit: Exit;

  constructor(exit: Exit) {
    super("The server has exited");
    this.exit = exit;
  }
}

/** Rejects with `TimedOut`, or with `Exited` as soon as the process ends. The signal then tells the work to stop. */
export async function withDeadline<T>(
  timeoutMs: number,
  exited: Promise<Exit> | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const interrupted = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new TimedOut(timeoutMs)), timeoutMs);
    void exited?.then((exit) => reject(new Exited(exit)));
  });
  try {
    return await Promise.race([interrupted, work(controller.signal)]);
  } catch (cause) {
    controller.abort();
    throw cause;
  } finally {
    clearTimeout(timer);
  }
}

/** When a server exits, its connection closes a moment before the exit is reported. */
const EXIT_NOTICE_MS = 200;

export const exitAfterDisconnect = async (exited: Promise<Exit> | undefined): Promise<Exit | undefined> =>
  exited && Promise.race([exited, delay(EXIT_NOTICE_MS, undefined)]);
