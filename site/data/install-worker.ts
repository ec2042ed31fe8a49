// The thread that `install-panels.ts` starts. Its bundle tells where it is, since only the bundler knows.
import { parentPort } from "node:worker_threads";
import type { IndexEntry } from "../../src/formats/types.ts";
import { installPanels } from "../markup/install.ts";

export const workerUrl = import.meta.url;

parentPort?.on("message", (entry: IndexEntry) => parentPort?.postMessage(installPanels([entry])));
