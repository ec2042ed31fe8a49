import { counted, listed } from "../findings/text.ts";
import type { Bump, ToolChange } from "../formats/types.ts";
import { compareBumps, highestBump } from "./bump.ts";
import type { ToolDiff } from "./diff.ts";

export interface ToolChanges {
  tool: string;
  kind: ToolChange["kind"];
  bump: Bump;
  /** "`browser_click`: `ref` removed; `target` is new and required" */
  sentence: string;
  changes: ToolChange[];
}

/** One sentence for each tool that changed, the gravest first. */
export function groupChanges(all: readonly ToolChange[]): ToolChanges[] {
  const groups = new Map<string, Pick<ToolChanges, "tool" | "kind" | "changes">>();
  for (const change of all) {
    const { tool, kind } = change;
    if (!groups.get(tool)?.changes.push(change)) groups.set(tool, { tool, kind, changes: [change] });
  }
  return [...groups.values()]
    .map((group) => ({
      ...group,
      bump: highestBump(group.changes.map(({ bump }) => bump)),
      sentence: `${group.tool ? `\`${group.tool}\`` : "The server"}: ${group.changes.map(({ text }) => text).join("; ")}`,
    }))
    .sort((a, b) => compareBumps(b.bump, a.bump));
}

/** "2 tools added and 1 changed" */
export function summariseChanges(changes: ToolChange[]): string {
  const tallies = (["added", "removed", "changed"] as const)
    .map((kind) => ({ kind, tools: new Set(changes.filter((it) => it.kind === kind && it.tool).map((it) => it.tool)) }))
    .filter(({ tools }) => tools.size > 0)
    .map(({ kind, tools }, index) => `${index === 0 ? counted(tools.size, "tool") : tools.size} ${kind}`);
  return listed(changes.some(({ tool }) => !tool) ? [...tallies, "new instructions"] : tallies);
}

const marked = (mark: string, text = ""): string[] =>
  text ? text.split(/\r?\n/).map((line) => `         ${mark} ${line}`) : [];

function wordingLines({ kind, text, before, after }: ToolChange): string[] {
  if (kind === "added") return marked("+", after);
  return before || after ? [`       ${text}:`, ...marked("-", before), ...marked("+", after)] : [];
}

const MEANINGS: Record<Bump, string> = {
  major: "a call that worked can now fail",
  minor: "something was added or widened, and no caller breaks",
  patch: "no caller breaks, but read the wording: a model will",
  none: "the tools are the same",
};

/** A diff for a terminal. It holds a server's text: pass it through `printable`, as an `Outcome` does. */
export function formatDiff({ bump, changes }: ToolDiff): string {
  const lines = groupChanges(changes).flatMap((group) => [
    `${group.bump}  ${group.sentence.replace(/[\r\n]+/g, " ")}`,
    ...group.changes.flatMap((change) => wordingLines({ ...change, text: change.text.replace(/[\r\n]+/g, " ") })),
  ]);
  const closing = `${bump}: ${MEANINGS[bump]}`;
  return lines.length ? `${lines.join("\n")}\n\n${closing} (${counted(changes.length, "change")})` : closing;
}
