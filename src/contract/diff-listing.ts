import { listed } from "../findings/text.ts";
import { isObject } from "../formats/json-value.ts";
import type { Listed, ToolChange, Variant } from "../formats/types.ts";
import { highestBump } from "./bump.ts";
import { canonicalJson } from "./canonical.ts";
import { diffTools, type ToolDiff, type ToolList } from "./diff.ts";
import { type Change, reworded } from "./diff-tool.ts";
import { toolsWith } from "./variants.ts";

/** All that a server lists. A missing list is an empty one. */
export interface FullListing extends ToolList {
  variants?: readonly Variant[];
  prompts?: readonly Listed[];
  resources?: readonly Listed[];
  resource_templates?: readonly Listed[];
}

/** Every field but the name, one on each line. */
const wordingOf = (item: Record<string, unknown>): string =>
  Object.entries(item)
    .filter(([field, value]) => field !== "name" && value !== undefined)
    .map(([field, value]) => (field === "description" ? String(value) : `${field}: ${canonicalJson(value)}`))
    .sort()
    .join("\n");

/** Whether each argument of a prompt is required, by name. */
function argumentsOf({ arguments: list }: Listed): Map<unknown, boolean> {
  return new Map((Array.isArray(list) ? list : []).filter(isObject).map(({ name, required }) => [name, !!required]));
}

function argumentChanges(old: Listed, now: Listed): Change[] {
  const [before, after] = [argumentsOf(old), argumentsOf(now)];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((name): Change[] => {
    if (!after.has(name)) return [{ bump: "major", text: `no longer takes \`${name}\`` }];
    if (after.get(name) && !before.get(name)) return [{ bump: "major", text: `now requires \`${name}\`` }];
    return before.has(name) ? [] : [{ bump: "minor", text: `now also takes \`${name}\`` }];
  });
}

const addressChanges = (old: Listed, now: Listed): Change[] =>
  old.uriTemplate === now.uriTemplate ? [] : [{ bump: "major", text: "has another URI template" }];

const LISTS = [
  { field: "prompts", subject: "prompt", added: "minor", removed: "major", compare: argumentChanges },
  {
    field: "resource_templates",
    subject: "resource_template",
    added: "minor",
    removed: "major",
    compare: addressChanges,
  },
  // Resources can mirror the machine, such as its files, so they come and go without breaking anything.
  { field: "resources", subject: "resource", added: "patch", removed: "patch", compare: () => [] },
] as const;

/** `diff` reads any file, so what is not a named item is skipped. */
function byName(list: unknown): Map<string, Listed[]> {
  const items: Listed[] = Array.isArray(list) ? list.filter((item) => typeof item?.name === "string") : [];
  const groups = new Map<string, Listed[]>();
  for (const item of items) if (!groups.get(item.name)?.push(item)) groups.set(item.name, [item]);
  return groups;
}

function diffList(before: FullListing, after: FullListing, list: (typeof LISTS)[number]): ToolChange[] {
  const { field, subject, added, removed, compare } = list;
  const [oldItems, newItems] = [byName(before[field]), byName(after[field])];
  // A resource's address, size and dates describe the machine, and not the release.
  const itemWording = (item: Listed) =>
    wordingOf(subject === "resource" ? { title: item.title, description: item.description } : item);
  const wording = (items: Listed[]) => [...new Set(items.map(itemWording))].sort().join("\n");

  return [...new Set([...oldItems.keys(), ...newItems.keys()])].sort().flatMap((name): ToolChange[] => {
    const [old = [], now = []] = [oldItems.get(name), newItems.get(name)];
    const about = { tool: "", subject, name };
    const noun = `${subject.replace("_", " ")} \`${name}\``;
    if (!old[0]) return [{ ...about, kind: "added", bump: added, text: `${noun} added`, after: wording(now) }];
    if (!now[0]) return [{ ...about, kind: "removed", bump: removed, text: `${noun} removed` }];
    return [...compare(old[0], now[0]), ...reworded("wording", wording(old), wording(now))].map((change) => ({
      ...about,
      ...change,
      kind: "changed",
      text: `${noun} ${change.text}`,
    }));
  });
}

/** `diff` reads any file, so what is not a variant is skipped. */
const variantsIn = ({ variants }: FullListing): Variant[] =>
  (Array.isArray(variants) ? variants : []).filter(
    (variant) =>
      [variant?.needs, variant?.tools, variant?.without ?? []].every(Array.isArray) &&
      variant.tools.every((tool: Listed | null) => typeof tool?.name === "string"),
  );

/** The changes that only a capable client sees. `reported` are those that every client sees. */
function diffVariants(before: FullListing, after: FullListing, reported: ToolChange[]): ToolChange[] {
  const seen = new Set(reported.map(canonicalJson));
  const clients = [...variantsIn(before), ...variantsIn(after)].map(({ needs }) => needs);
  return clients
    .sort((a, b) => a.length - b.length)
    .flatMap((needs) => {
      const offered = (listing: FullListing) => ({
        tools: toolsWith({ tools: listing.tools, variants: variantsIn(listing) }, needs),
      });
      return diffTools(offered(before), offered(after))
        .changes.filter((change) => !seen.has(canonicalJson(change)) && seen.add(canonicalJson(change)))
        .map((change) => ({ ...change, text: `${change.text}, for a client with ${listed(needs)}` }));
    });
}

/** Names every change to a server's tools, instructions, prompts and resources. */
export function diffListings(before: FullListing, after: FullListing): ToolDiff {
  const ofTools = diffTools(before, after).changes;
  const changes = [
    ...ofTools,
    ...diffVariants(before, after, ofTools),
    ...LISTS.flatMap((list) => diffList(before, after, list)),
  ];
  return { bump: highestBump(changes.map(({ bump }) => bump)), changes };
}

/** A resource that appears or disappears is no sign that the server has changed. */
export const isDrift = ({ subject, kind }: ToolChange): boolean => subject !== "resource" || kind === "changed";
