// The call log is a folder of numbered files. Hubs append to the highest, and start the next when that is full.
// No file is ever renamed, so hubs need no lock to rotate, and a reader never loses its place.
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { MEGABYTE } from "../../formats/limits.ts";
import { appendLines } from "../state/append-lines.ts";
import { statePath } from "../state/home.ts";

const FILE_BYTES = 4 * MEGABYTE;
const KEPT_FILES = 8;

export type CallOutcome =
  "ok" | "input_required" | "error" | "failed" | "timeout" | "cancelled" | "refused" | "withheld" | "unknown";

/** One line of the log. It never has a result, nor an error's text, which can repeat an argument. */
export interface LoggedCall {
  /** When the call arrived. */
  time: string;
  /** The agent's folder. A hub that serves every server has none. */
  agent: string | null;
  /** Null if no server has the tool. */
  server: string | null;
  /** The server's own name for it, as `allow` and `deny` take it. */
  tool: string;
  outcome: CallOutcome;
  ms: number;
  /** The size of the answer. */
  bytes: number;
  /** The project's folder, if the server is a project's own. */
  project?: string;
  /** The hub's finding, or the server's JSON-RPC error. */
  code?: string | number;
  arguments?: unknown;
}

export const callLogFolder = (): string => statePath("calls");

export const callLogFile = (number: number): string => statePath("calls", `${String(number).padStart(6, "0")}.jsonl`);

/** The numbers of the files, oldest first. */
export function callLogNumbers(): number[] {
  const names = existsSync(callLogFolder()) ? readdirSync(callLogFolder()) : [];
  return names
    .filter((name) => /^\d{6,}\.jsonl$/.test(name))
    .map((name) => Number.parseInt(name, 10))
    .sort((a, b) => a - b);
}

export function appendCalls(lines: string[]): void {
  const numbers = callLogNumbers();
  const newest = numbers.at(-1) ?? 1;
  const isFull = (statSync(callLogFile(newest), { throwIfNoEntry: false })?.size ?? 0) >= FILE_BYTES;
  const current = isFull ? newest + 1 : newest;
  for (const number of numbers) if (number <= current - KEPT_FILES) rmSync(callLogFile(number), { force: true });
  appendLines(callLogFile(current), lines);
}
