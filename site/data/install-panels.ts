// A server's snippets are half of its page's work, and Astro renders on one core. So another thread writes them.
import { Worker } from "node:worker_threads";
import type { IndexEntry } from "../../src/formats/types.ts";

const { workerUrl } = await import("./install-worker.ts");
const waiting: ((panels: string) => void)[] = [];

/** Started on first use. With no page to wait for it, Astro could delete its files while it loads them. */
let worker: Worker | undefined;

function deliver(panels: string): void {
  waiting.shift()?.(panels);
  if (waiting.length === 0) worker?.unref();
}

export function installPanelsOf(entry: IndexEntry): Promise<string> {
  worker ??= new Worker(new URL(workerUrl)).on("message", deliver);
  worker.ref();
  worker.postMessage(entry);
  return new Promise((resolve) => waiting.push(resolve));
}
