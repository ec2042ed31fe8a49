import { firstSentence } from "../findings/text.ts";
import type { Bump, ToolChange } from "../formats/types.ts";
import { compareBumps, highestBump } from "./bump.ts";
import { canonicalJson } from "./canonical.ts";
import { asText, type Change, diffTool, reworded } from "./diff-tool.ts";
import { CANNOT_PROVE } from "./schema/difference.ts";

/** A tool as a server lists it, or a manifest's summary of one. */
type AnyTool = { name: string; description?: unknown; inputSchema?: unknown };

export interface ToolList {
  tools: readonly AnyTool[];
  instructions?: string;
}

export interface ToolDiff {
  bump: Bump;
  /** By tool, and each tool's gravest first. */
  changes: ToolChange[];
}

/** A manifest's list, which has names and short descriptions but no schemas. */
export const isSummary = ({ tools }: ToolList): boolean =>
  tools.length > 0 && tools.every(({ inputSchema }) => inputSchema === undefined);

function byName({ tools }: ToolList): Map<string, AnyTool[]> {
  const groups = new Map<string, AnyTool[]>();
  for (const tool of tools) groups.set(tool.name, [...(groups.get(tool.name) ?? []), tool]);
  return groups;
}

/** Between a summary and a full tool, only what a summary keeps can be compared. */
function diffSummaries({ description: old }: AnyTool, { description: now }: AnyTool): Change[] {
  const gist = (text: unknown): string => (typeof text === "string" ? firstSentence(text) : "");
  return gist(old) === gist(now) ? [] : reworded("description", old, now);
}

function diffNamesakes(old: AnyTool[], now: AnyTool[], diffPair: (old: AnyTool, now: AnyTool) => Change[]): Change[] {
  const [before = [], after = []] = [old, now].map((tools) => [...new Set(tools.map(canonicalJson))].sort());
  if (old[0] && now[0] && before.length === 1 && after.length === 1) return diffPair(old[0], now[0]);
  if (before.join() === after.join()) return [];
  const text = `changed, and several tools have this name (${CANNOT_PROVE})`;
  return [{ bump: "major", text, before: before.join("\n"), after: after.join("\n") }];
}

/** A new tool can be poisoned too, in a default or a parameter's name as well as in prose, so all of it is shown. */
function newWording(tools: AnyTool[] = []): Pick<ToolChange, "after"> {
  const lines = tools.flatMap(({ name: _, description, ...rest }) => [
    asText(description),
    ...Object.entries(rest)
      .map(([field, value]) => `${field}: ${canonicalJson(value)}`)
      .sort(),
  ]);
  const after = lines.filter(Boolean).join("\n");
  return after ? { after } : {};
}

/** For lists whose schemas or wording are not to be compared. */
export function diffNames(before: ToolList, after: ToolList): ToolDiff {
  const namesOnly = (list: ToolList): ToolList => ({ tools: [...byName(list).keys()].map((name) => ({ name })) });
  return diffTools(namesOnly(before), namesOnly(after));
}

/** Names every change from one tool list to another, and how far the version must move for it. */
export function diffTools(before: ToolList, after: ToolList): ToolDiff {
  const [oldTools, newTools] = [byName(before), byName(after)];
  const isMixed = isSummary(before) !== isSummary(after);

  function changesTo(tool: string): ToolChange[] {
    const [old, now] = [oldTools.get(tool), newTools.get(tool)];
    if (!old) return [{ tool, kind: "added", bump: "minor", text: "tool added", ...newWording(now) }];
    if (!now) return [{ tool, kind: "removed", bump: "major", text: "tool removed" }];
    return diffNamesakes(old, now, isMixed ? diffSummaries : diffTool)
      .sort((a, b) => compareBumps(b.bump, a.bump))
      .map((change) => ({ tool, kind: "changed", ...change }));
  }

  const ofServer = isMixed ? [] : reworded("instructions", before.instructions, after.instructions);
  const changes = [
    ...ofServer.map((change): ToolChange => ({ tool: "", kind: "changed", ...change })),
    ...[...new Set([...oldTools.keys(), ...newTools.keys()])].sort().flatMap(changesTo),
  ];
  return { bump: highestBump(changes.map(({ bump }) => bump)), changes };
}
