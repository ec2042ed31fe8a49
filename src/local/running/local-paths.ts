// Where a server's text names its working folder, the home folder or the temporary folder, a contract has a placeholder.

import { homedir, tmpdir } from "node:os";
import { pathToFileURL } from "node:url";
import { scrubJson } from "../../contract/scrub.ts";
import { eachString } from "../../formats/json-value.ts";
import type { Tool } from "../../formats/types.ts";
import type { KnownListing } from "../state/installation.ts";

const PLACEHOLDER = /(file:\/\/)?(<cwd>|<home>|<tmp>)/g;

/** A project's server works in the project's folder, and any other in ours. */
export const localPaths = (cwd = process.cwd()): Record<string, string> => ({
  "<home>": homedir(),
  "<tmp>": tmpdir(),
  "<cwd>": cwd,
});

const fillPaths = (text: string, cwd?: string): string =>
  text.replace(PLACEHOLDER, (_whole, scheme: string | undefined, placeholder: string) => {
    const path = localPaths(cwd)[placeholder] as string;
    return scheme ? pathToFileURL(path).href : path;
  });

/** A recorded value as the server would list it here. A value with no placeholder is returned as the same object. */
export const withLocalPaths = <T>(recorded: T, literalTexts: readonly string[] = [], cwd?: string): T =>
  JSON.stringify(recorded)?.match(PLACEHOLDER)
    ? scrubJson(recorded, (text) => (literalTexts.includes(text) ? text : fillPaths(text, cwd)))
    : recorded;

/** The texts of a live listing in which the server itself wrote a word such as `<cwd>`. There it is no placeholder. */
export function literalTextsIn(live: KnownListing): string[] {
  const texts = new Set<string>();
  eachString(live, (text) => {
    if (text.match(PLACEHOLDER)) texts.add(text);
  });
  return [...texts];
}

/** Only descriptions and defaults change. Elsewhere in a schema, `<home>` may be a real value, such as the name of a key. */
function withPathsInWording(tools: Tool[], literalTexts?: string[], cwd?: string): Tool[] {
  const text = JSON.stringify(tools);
  if (!text.match(PLACEHOLDER)) return tools;
  const isWording = (key: string, value: unknown) =>
    typeof value === "string" && (key === "description" || key === "default");
  return JSON.parse(text, (key, value) => (isWording(key, value) ? withLocalPaths(value, literalTexts, cwd) : value));
}

/** Every agent's list is put together again at each change, so a server's tools are searched only once. */
const searched = new WeakMap<Tool[], Tool[]>();

/** Searching the file that the tools were read from is much quicker than writing them out to search them. */
export function skipSearchUnlessIn(fileText: string, tools: Tool[]): void {
  if (!fileText.match(PLACEHOLDER)) searched.set(tools, tools);
}

export function asListedHere(recorded: KnownListing, literalTexts?: string[], cwd?: string): KnownListing {
  const tools = searched.get(recorded.tools) ?? withPathsInWording(recorded.tools, literalTexts, cwd);
  searched.set(recorded.tools, tools);
  const { instructions, prompts, resources, resource_templates } = recorded;
  return { tools, ...withLocalPaths({ instructions, prompts, resources, resource_templates }, literalTexts, cwd) };
}
