import { statSync } from "node:fs";

const POLL_MS = 250;

function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return `${stats?.ino}-${stats?.size}-${stats?.ctimeMs}`;
  } catch {
    return "unreadable";
  }
}

/**
 * Reads now, and again whenever one of the files has changed. Polling works for a file that does not exist yet, for one
 * that is replaced by a rename, and on every file system. Gives the function that stops it.
 */
export function readOnChange(files: () => string[], read: () => void, failed: (cause: unknown) => void): () => void {
  const stamp = () => files().map(stampOf).join();
  // Taken first, so that a change during the read is not missed.
  let seen = stamp();
  read();
  const timer = setInterval(() => {
    const before = seen;
    seen = stamp();
    try {
      if (seen !== before) read();
    } catch (cause) {
      failed(cause);
    }
  }, POLL_MS).unref();
  return () => clearInterval(timer);
}
