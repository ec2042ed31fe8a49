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

/** One sentence for each tool that changed and for each other change, with breaking changes first. */
export function groupChanges(all: readonly ToolChange[]): ToolChanges[] {
  const groups = new Map<string, Pick<ToolChanges, "tool" | "kind" | "changes">>();
  for (const change of all) {
    const { tool, kind, subject } = change;
    const key = JSON.stringify([tool, subject && change.text]);
    if (!groups.get(key)?.changes.push(change)) groups.set(key, { tool, kind, changes: [change] });
  }
  return [...groups.values()]
    .map((group) => ({
      ...group,
      bump: highestBump(group.changes.map(({ bump }) => bump)),
      sentence: `${group.tool ? `\`${group.tool}\`` : "The server"}: ${group.changes.map(({ text }) => text).join("; ")}`,
    }))
    .sort((a, b) => compareBumps(b.bump, a.bump));
}

function summariseSubject({ subject, kind }: ToolChange, all: ToolChange[]): string {
  if (!subject) return "new instructions";
  if (subject === "namespace") return "tools renamed";
  if (subject === "permission") return kind === "added" ? "wider permissions" : "narrower permissions";
  if (subject === "package" || subject === "pin")
    return subject === "pin" ? "an older or altered package" : "another package";
  const names = new Set(
    all.filter((other) => other.subject === subject && other.kind === kind).map(({ name }) => name),
  );
  const noun = subject === "read_only" ? "read-only mark" : subject.replace("_", " ");
  return `${counted(names.size, noun, subject === "dependency" ? "dependencies" : undefined)} ${kind}`;
}

/** "2 tools added, 1 changed and 1 credential added" */
export function summariseChanges(changes: ToolChange[]): string {
  const tallies = (["added", "removed", "changed"] as const)
    .map((kind) => ({ kind, tools: new Set(changes.filter((it) => it.kind === kind && it.tool).map((it) => it.tool)) }))
    .filter(({ tools }) => tools.size > 0)
    .map(({ kind, tools }, index) => `${index === 0 ? counted(tools.size, "tool") : tools.size} ${kind}`);
  const others = new Map(
    changes.filter(({ tool }) => !tool).map((change) => [`${change.subject} ${change.kind}`, change]),
  );
  return listed([...tallies, ...[...others.values()].map((change) => summariseSubject(change, changes))]);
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
