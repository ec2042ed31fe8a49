import { getMimeType } from "hono/utils/mime";
import type { Tool } from "../../formats/types.ts";
import type { Collection } from "../../skills/collection.ts";
import { inputSchemaOf, outputSchemaOf } from "../../skills/fields.ts";
import { SKILL_FILE } from "../../skills/skill.ts";
import type { Lists, Offer } from "../source.ts";

export const uriOf = (name: string, path: string): string =>
  `skill://${name}/${path.split("/").map(encodeURIComponent).join("/")}`;

export const mimeTypeOf = (path: string): string | undefined =>
  /\.md$/i.test(path) ? "text/markdown" : getMimeType(path)?.split(";")[0];

const HOW_TO_READ = `A skill's tool may have instructions, which are the resource ${uriOf("NAME", SKILL_FILE)}.`;

/** A skill with a script is a tool, and any other a prompt. */
export function offerOf({ skills }: Collection, references: Map<string, string[]>): Offer {
  const lists: Omit<Lists, "resourceTemplates"> = { tools: [], prompts: [], resources: [] };
  for (const [name, { definition, instructions }] of skills) {
    const description = definition.description.trim();
    const paths = references.get(name) ?? [];
    if (definition.execution) {
      const schemas = { inputSchema: inputSchemaOf(definition), outputSchema: outputSchemaOf(definition) };
      lists.tools.push({ name, description, ...schemas } as Tool);
    } else lists.prompts.push({ name, description });
    for (const path of definition.execution && instructions ? [SKILL_FILE, ...paths] : paths)
      lists.resources.push({ uri: uriOf(name, path), name: `${name}/${path}`, mimeType: mimeTypeOf(path) });
  }
  return { ...lists, instructions: lists.tools.length > 0 ? HOW_TO_READ : undefined };
}
