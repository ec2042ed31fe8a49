// Some servers list other tools to a client that can answer their questions. A listing's `tools` are those of a client
// with no capabilities, and each of its `variants` says what differs for a client with more.
import { getOwnProperty, isObject } from "../formats/json-value.ts";
import type { Tool, Variant } from "../formats/types.ts";
import { canonicalJson, canonicalTools } from "./canonical.ts";

/** A client's capability, or one part of it after a dot. */
export type Feature = Variant["needs"][number];

export const FEATURES: Feature[] = ["elicitation", "elicitation.url", "roots", "sampling", "sampling.tools"];

export const featuresOf = (capabilities: unknown): Feature[] =>
  FEATURES.filter((feature) =>
    isObject(feature.split(".").reduce((value, key) => isObject(value) && getOwnProperty(value, key), capabilities)),
  );

/** What a client with these features declares. */
export const capabilitiesWith = (features: readonly Feature[]) => ({
  ...(features.includes("elicitation") && {
    elicitation: { form: {}, ...(features.includes("elicitation.url") && { url: {} }) },
  }),
  ...(features.includes("roots") && { roots: { listChanged: true } }),
  ...(features.includes("sampling") && { sampling: features.includes("sampling.tools") ? { tools: {} } : {} }),
});

export interface Varied<Item = Tool> {
  tools: readonly Item[];
  variants?: readonly Variant[];
}

const appliesTo = ({ needs }: Variant, features: readonly Feature[]): boolean =>
  needs.every((need) => features.includes(need));

/** The tools that a client with these features is offered. */
export function toolsWith<Item extends { name: string }>(
  { tools, variants = [] }: Varied<Item>,
  features: readonly Feature[],
): (Item | Tool)[] {
  const byName = new Map<string, Item | Tool>(tools.map((tool) => [tool.name, tool]));
  for (const variant of variants.filter((each) => appliesTo(each, features))) {
    for (const name of variant.without ?? []) byName.delete(name);
    for (const tool of variant.tools) byName.set(tool.name, tool);
  }
  return [...byName.values()];
}

/** The tools that any client may be offered, each in the first form that it has. */
export function everyTool({
  tools,
  variants = [],
}: {
  tools: readonly Tool[];
  variants?: readonly { tools?: readonly Tool[] }[];
}): Tool[] {
  const byName = new Map<string, Tool>();
  for (const tool of [...tools, ...variants.flatMap((variant) => variant.tools ?? [])])
    if (!byName.has(tool.name)) byName.set(tool.name, tool);
  return [...byName.values()];
}

/** How `seen` differs from what the listing expects for these features. Undefined if it does not. */
export function variantOf(listing: Varied, needs: readonly Feature[], seen: readonly Tool[]): Variant | undefined {
  const expected = new Map(toolsWith(listing, needs).map((tool) => [tool.name, canonicalJson(tool)]));
  const tools = canonicalTools(seen.filter((tool) => expected.get(tool.name) !== canonicalJson(tool)));
  const names = new Set(seen.map(({ name }) => name));
  const without = [...expected.keys()].filter((name) => !names.has(name)).sort();
  if (tools.length === 0 && without.length === 0) return undefined;
  return { needs: [...needs], tools, ...(without.length > 0 && { without }) };
}

/** The listing's variants, after a client with these features has been offered `seen`. Those that need less come first. */
export function variantsAfter(listing: Varied, needs: readonly Feature[], seen: readonly Tool[]): Variant[] {
  const others = (listing.variants ?? []).filter((variant) => variant.needs.join() !== needs.join());
  const variant = variantOf({ tools: listing.tools, variants: others }, needs, seen);
  return [...others, ...(variant ? [variant] : [])].sort((a, b) => a.needs.length - b.needs.length);
}
