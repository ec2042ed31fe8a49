// A server's snippets are half of its page's work, and Astro renders on one core. So another thread writes them.
import { Worker } from "node:worker_threads";
import type { IndexEntry } from "../../src/formats/types.ts";

const { workerUrl } = await import("./install-worker.ts");
const waiting: ((panels: string) => void)[] = [];

const worker = new Worker(new URL(workerUrl)).on("message", (panels: string) => {
  waiting.shift()?.(panels);
  if (waiting.length === 0) worker.unref();
});
worker.unref();

export function installPanelsOf(entry: IndexEntry): Promise<string> {
  worker.ref();
  worker.postMessage(entry);
  return new Promise((resolve) => waiting.push(resolve));
}
