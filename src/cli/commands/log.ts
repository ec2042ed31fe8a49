import { setTimeout as sleep } from "node:timers/promises";
import { usageError } from "../../findings/finding.ts";
import { counted, oneLine, printable, quoted } from "../../findings/text.ts";
import { stringifyExactly } from "../../formats/exact-numbers.ts";
import type { LoggedCall } from "../../local/calls/files.ts";
import { CallReader } from "../../local/calls/read.ts";
import { type CommonOptions, escapeControls, type Outcome, progress } from "../outcome.ts";
import { table } from "../table.ts";
import { shownBytes, shownDuration, summarize } from "./log-summary.ts";

interface Options extends CommonOptions {
  follow?: boolean;
  summary?: boolean;
  last?: number;
}

const SHOWN_CALLS = 50;
const SHOWN_BEFORE_FOLLOWING = 10;
const POLL_MS = 200;

const HEADINGS = ["TIME", "AGENT", "SERVER", "TOOL", "OUTCOME", "TOOK", "SIZE"];
/** `--follow` cannot know how wide its later rows will be. */
const FOLLOW_WIDTHS = [20, 16, 14, 28, 9, 8, 8];

const cellsOf = (call: LoggedCall): string[] => [
  call.time.replace(/\.\d+Z$/, "Z"),
  String(call.agent ?? "-").replace(/^.*[/\\](?=.)/, ""),
  call.server ?? "-",
  call.tool,
  call.outcome,
  shownDuration(call.ms),
  shownBytes(call.bytes ?? 0),
  [call.code, call.arguments === undefined ? undefined : stringifyExactly(call.arguments)].join(" ").trim(),
];

const paddedRow = (cells: string[]): string =>
  cells
    .map((cell, column) => printable(oneLine(String(cell))).padEnd(FOLLOW_WIDTHS[column] ?? 0))
    .join("  ")
    .trimEnd();

/** Prints until it is interrupted, or until its reader has left. */
async function follow(first: LoggedCall[], readMore: () => LoggedCall[], { json }: Options): Promise<undefined> {
  let isRead = true;
  process.stdout.on("error", () => {
    isRead = false;
  });
  const print = (text: string) => new Promise((written) => process.stdout.write(`${text}\n`, written));
  if (!json) await print(paddedRow(HEADINGS));
  for (let calls = first; isRead; calls = readMore()) {
    if (calls.length > 0)
      await print(json ? escapeControls(stringifyExactly({ calls })) : calls.map(cellsOf).map(paddedRow).join("\n"));
    await sleep(POLL_MS);
  }
}

export function run(name: string | undefined, options: Options): Outcome | Promise<undefined> {
  if (options.follow && options.summary) throw usageError("A summary cannot be followed", "Leave out one of the two.");
  if (options.summary && options.last)
    throw usageError("A summary covers the whole log", "Leave out --last or --summary.");
  const reader = new CallReader();
  const read = () => reader.read().filter(({ server, tool }) => name === undefined || [server, tool].includes(name));
  const all = read();
  if (reader.damagedLines > 0) progress(`Left out ${counted(reader.damagedLines, "damaged line")} of the log.`);
  if (options.follow) return follow(all.slice(-(options.last ?? SHOWN_BEFORE_FOLLOWING)), read, options);

  const none = `The log has no calls${name === undefined ? "" : ` to a server or a tool named ${quoted(name)}`}. It has only the calls that go through \`hive-mcp serve\`.`;
  if (options.summary) return summarize(all, name, none);
  const calls = all.slice(-(options.last ?? (options.json ? all.length : SHOWN_CALLS)));
  const more = `\n\nThese are the last ${calls.length} of ${counted(all.length, "call")}. --last shows more.`;
  const rows = () => table([[...HEADINGS, ""], ...calls.map(cellsOf)]) + (calls.length < all.length ? more : "");
  return { json: { calls }, text: () => (calls.length > 0 ? rows() : none) };
}
