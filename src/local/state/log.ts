import { timestamp } from "../../formats/json-value.ts";
import { appendLines } from "./append-lines.ts";
import { statePath } from "./home.ts";

export interface LogEvent {
  event: "install" | "update" | "add" | "import" | "remove" | "confirm" | "decline" | "accept";
  server: string;
  /** Details such as the version. Never a credential's value. */
  [detail: string]: unknown;
}

/** Adds a line to `log.jsonl`, which is only ever appended to. */
export function appendLog(event: LogEvent): void {
  appendLines(statePath("log.jsonl"), [JSON.stringify({ at: timestamp(new Date()), ...event })]);
}
