import { applyEdits, modify } from "jsonc-parser";
import { canonicalTools } from "../contract/canonical.ts";
import { countTokens } from "../contract/tokens.node.ts";
import { firstSentence } from "../findings/text.ts";
import { schemaUrl } from "../formats/settings.ts";
import type { Contract, PinnedPackage, Tool, ToolSummary } from "../formats/types.ts";
import type { Listing } from "../mcp/list.ts";

export function makeContract(listing: Omit<Listing, "findings">, pin: PinnedPackage | undefined): Contract {
  const { protocol_version, instructions, variants, prompts, resources, resource_templates } = listing;
  const tools = canonicalTools(listing.tools);
  return {
    $schema: schemaUrl("contract"),
    format_version: 1,
    ...(pin && { package: pin }),
    protocol_version,
    ...(instructions && { instructions }),
    tokens: countTokens(tools),
    tools,
    ...(variants && { variants }),
    ...(prompts && { prompts: canonicalTools(prompts) }),
    ...(resources && { resources: canonicalTools(resources) }),
    ...(resource_templates && { resource_templates: canonicalTools(resource_templates) }),
  };
}

/**
 * A manifest's `tools` for what a server lists. Those that remain keep their place and the contributor's wording.
 * Wording that was only copied from `recorded`, the tools as they were, follows the server.
 */
export function toolSummaries(
  written: readonly ToolSummary[],
  tools: readonly Tool[],
  recorded: readonly Tool[] = [],
): ToolSummary[] {
  const sentences = (list: readonly Tool[]) =>
    new Map(list.map(({ name, title, description }) => [name, firstSentence(description || title || "")]));
  const [now, before] = [sentences(tools), sentences(recorded)];
  const summaries = new Map<string, string>();
  for (const { name, description } of written) {
    const sentence = now.get(name);
    if (sentence !== undefined)
      summaries.set(name, description && description !== before.get(name) ? description : sentence);
  }
  for (const [name, sentence] of now) if (!summaries.has(name)) summaries.set(name, sentence);
  const marked = new Set(written.filter(({ read_only }) => read_only).map(({ name }) => name));
  return [...summaries].map(([name, description]) => ({
    name,
    description,
    ...(marked.has(name) && { read_only: true }),
  }));
}

/** A manifest's text with these `tools`, and nothing else changed. */
export function withToolSummaries(text: string, tools: ToolSummary[]): string {
  if (JSON.stringify(JSON.parse(text).tools, ["name", "description", "read_only"]) === JSON.stringify(tools))
    return text;
  const [edit] = modify(text, ["tools"], tools, {});
  if (!edit) return text;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "";
  const lineBreak = text.includes("\r\n") ? "\r\n" : "\n";
  const isOneALine = /\{[ \t]*"/.test(text.slice(edit.offset, edit.offset + edit.length)) && indent && tools.length > 0;
  const line = ({ name, description, read_only }: ToolSummary) =>
    `${indent}{ "name": ${JSON.stringify(name)}, "description": ${JSON.stringify(description)}${read_only ? ', "read_only": true' : ""} }`;
  const list = isOneALine ? `[\n${tools.map(line).join(",\n")}\n]` : JSON.stringify(tools, null, indent);
  return applyEdits(text, [{ ...edit, content: list.replaceAll("\n", lineBreak + indent) }]);
}
