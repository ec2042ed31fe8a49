import { FindingError } from "../findings/finding.ts";
import { truncate } from "../findings/text.ts";
import { stringifyExactly } from "../formats/exact-numbers.ts";
import { appendCalls, type CallOutcome, callLogFolder, type LoggedCall } from "../local/calls/files.ts";
import type { Call } from "./call.ts";
import { InFlight } from "./in-flight.ts";
import { findingsIn, type Log } from "./log.ts";
import { type Params, type Result, RpcError } from "./protocol/messages.ts";
import type { View } from "./view.ts";

/** A line is written at once, unless one was written this recently. Then it waits, so that many share one write. */
const WRITE_EVERY_MS = 100;
const MAX_WAITING_LINES = 500;
const MAX_NAME_LENGTH = 200;

/** How a call ended. */
export interface Ending {
  result?: Result;
  /** What was thrown in place of a result. */
  cause?: unknown;
  /** The size of the answer. */
  bytes: number;
}

/** Starts a tool call's line, and gives the function that ends it. */
export type LogCall = (params: Params, call: Call) => (ending: Ending) => void;

const OUTCOME_OF_CODE: Record<string, CallOutcome> = {
  HUB_TOOL_WITHHELD: "withheld",
  HUB_CALL_TIMEOUT: "timeout",
  SKILL_TIMEOUT: "timeout",
  SKILL_FAILED: "error",
  SKILL_BAD_INPUTS: "error",
  HUB_BAD_ARGUMENTS: "error",
};

/** It goes by what the hub saw and not by the findings in a result, so a server cannot pass off a call as refused. */
function outcomeOf({ cancelled, target }: Call, { result, cause }: Ending): [CallOutcome, LoggedCall["code"]?] {
  if (target?.refusal) return [target.refusal];
  if (cancelled || (!result && !cause)) return ["cancelled"];
  if (cause instanceof RpcError) return ["error", cause.code];
  if (!cause) return [result?.isError ? "error" : result?.resultType === "input_required" ? "input_required" : "ok"];
  const code = cause instanceof FindingError ? cause.findings[0]?.code : "INTERNAL";
  return [OUTCOME_OF_CODE[code ?? ""] ?? "failed", code];
}

/** Where a call would have gone, if it ended before it was routed. */
function intendedTarget(params: Params, view: View | undefined): NonNullable<Call["target"]> {
  const route = view?.table.tools.get(params.name as string);
  return route ? { source: route.source, params: { ...params, name: route.name } } : { params };
}

/** Writes a line for each tool call. A call never waits for the disk, and never fails because of it. */
export class CallLog {
  /** Set when the user asks for the arguments. It gives them with their secrets masked. */
  keepArguments?: (given: unknown) => unknown;
  readonly #log: Log;
  readonly #running = new InFlight<Call["serial"], (ending: Ending) => void>();
  #waiting: (Omit<LoggedCall, "time"> & { time: number | string })[] = [];
  #writtenAt = 0;
  #timer?: NodeJS.Timeout;
  #lostLines = 0;

  constructor(log: Log) {
    this.#log = log;
    process.on("exit", () => this.flush());
  }

  begin(agent: string | undefined, params: Params, call: Call, view?: View): (ending: Ending) => void {
    const time = Date.now();
    const began = performance.now();
    const end = (ending: Ending): void => {
      if (!this.#running.take(call.serial)) return;
      const [outcome, code] = outcomeOf(call, ending);
      const { source, params: sent } = call.target ?? intendedTarget(params, view);
      this.#waiting.push({
        time,
        agent: agent ?? null,
        server: source?.name ?? null,
        tool: typeof sent.name === "string" ? truncate(sent.name, MAX_NAME_LENGTH) : "",
        outcome,
        ms: Math.round((performance.now() - began) * 10) / 10,
        bytes: ending.bytes,
        project: source?.project,
        code,
        arguments: this.keepArguments?.(sent.arguments),
      });
      if (this.#waiting.length >= MAX_WAITING_LINES) this.#write();
      else this.#timer ??= setTimeout(this.#write, Date.now() - this.#writtenAt < WRITE_EVERY_MS ? WRITE_EVERY_MS : 0);
    };
    this.#running.set(call.serial, end);
    return end;
  }

  /** Writes what is waiting, as the hub ends. A call that is still running may have had its effect, so it gets its line too. */
  flush(): void {
    for (const [, end] of this.#running) end({ bytes: 0 });
    this.#write();
  }

  readonly #write = (): void => {
    const calls = this.#waiting;
    this.#waiting = [];
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#writtenAt = Date.now();
    if (calls.length === 0) return;
    // Writing a date costs as much as the rest of a line, and a busy hub has many calls in each millisecond.
    let last = { time: 0 as number | string, text: "" };
    for (const call of calls) {
      if (call.time !== last.time) last = { time: call.time, text: new Date(call.time).toISOString() };
      call.time = last.text;
    }
    try {
      appendCalls(calls.map((call) => stringifyExactly(call)));
      if (this.#lostLines > 0) this.#log("call_log_resumed", { lost_lines: this.#lostLines });
      this.#lostLines = 0;
    } catch (cause) {
      if (this.#lostLines === 0)
        this.#log("call_log_failed", { file: callLogFolder(), what: findingsIn(cause)[0]?.what });
      this.#lostLines += calls.length;
    }
  };
}
