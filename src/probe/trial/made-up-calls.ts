import { setTimeout as delay } from "node:timers/promises";
import { byCodeUnit } from "../../findings/text.ts";
import type { Tool, ToolSummary } from "../../formats/types.ts";
import { callTool } from "../../mcp/call-tool.ts";
import type { Connection } from "../../mcp/connect.ts";
import { isReadOnly } from "../../selection/rules.ts";
import { madeUpArguments } from "./made-up-arguments.ts";

const MAX_CALLS = 8;
const ALL_CALLS_MS = 2000;
/** A call that hangs holds up the next one only this long. */
const TURN_MS = 200;

/** Spread over the list, because neighbours tend to use the same API. */
function toolsToCall(tools: readonly Tool[], marked: readonly ToolSummary[]): Tool[] {
  const readers = tools.filter((tool) => isReadOnly(tool, marked)).sort((a, b) => byCodeUnit(a.name, b.name));
  const count = Math.min(MAX_CALLS, readers.length);
  return Array.from(
    { length: count },
    (_, index) => readers[Math.floor((index * readers.length) / count)] ?? [],
  ).flat();
}

/** Calls some read-only tools, only to see what they look up. Their results, errors, crashes and hangs do not count. */
export async function makeUpCalls(
  connection: Connection,
  tools: readonly Tool[],
  marked: readonly ToolSummary[],
): Promise<void> {
  const endsAt = performance.now() + ALL_CALLS_MS;
  const calls: Promise<unknown>[] = [];
  for (const { name, inputSchema } of toolsToCall(tools, marked)) {
    const input = madeUpArguments(inputSchema);
    const timeLeft = endsAt - performance.now();
    if (!input || timeLeft <= 0) continue;
    const call = callTool(connection, name, input, timeLeft).catch(() => {});
    calls.push(call);
    await Promise.race([call, delay(TURN_MS, undefined, { ref: false })]);
  }
  await Promise.all(calls);
}
