import { appendFileSync } from "node:fs";
import { timestamp } from "../../formats/json-value.ts";
import { statePath } from "./home.ts";
import { makePrivateFolder } from "./private-files.ts";

export interface LogEvent {
  event: "install" | "update" | "add" | "import" | "remove" | "confirm" | "decline" | "accept";
  server: string;
  /** Details such as the version. Never a credential's value. */
  [detail: string]: unknown;
}

/** Adds a line to `log.jsonl`, which is only ever appended to. */
export function appendLog(event: LogEvent): void {
  makePrivateFolder(statePath());
  appendFileSync(statePath("log.jsonl"), `${JSON.stringify({ at: timestamp(new Date()), ...event })}\n`, {
    mode: 0o600,
  });
}
