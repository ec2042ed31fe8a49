// A contract holds a stand-in where a server names the folder that it runs in, its user's home or the temporary one.

import { homedir, tmpdir } from "node:os";
import { pathToFileURL } from "node:url";
import type { Tool } from "../../formats/types.ts";
import { scrubJson } from "../../probe/scrub.ts";
import type { KnownListing } from "../state/installation.ts";

const STAND_IN = /(file:\/\/)?(<cwd>|<home>|<tmp>)/g;

export const localPaths = (): Record<string, string> => ({
  "<home>": homedir(),
  "<tmp>": tmpdir(),
  "<cwd>": process.cwd(),
});

function pathFor(_whole: string, scheme: string | undefined, standIn: string): string {
  const path = localPaths()[standIn] as string;
  return scheme ? pathToFileURL(path).href : path;
}

/** A recorded value as the server would list it here. One that names no path is given back itself. */
export const withLocalPaths = <T>(recorded: T): T =>
  JSON.stringify(recorded)?.match(STAND_IN) ? scrubJson(recorded, (text) => text.replace(STAND_IN, pathFor)) : recorded;

/** What a call must fit stays as it is: there, `<home>` may be the server's own word, such as a key's name. */
function withPathsInWording(tools: Tool[]): Tool[] {
  const text = JSON.stringify(tools);
  if (!text.match(STAND_IN)) return tools;
  const isWording = (key: string, value: unknown) =>
    typeof value === "string" && (key === "description" || key === "default");
  return JSON.parse(text, (key, value) => (isWording(key, value) ? withLocalPaths(value) : value));
}

/** Every agent's list is put together again at each change, so a server's tools are searched only once. */
const searched = new WeakMap<Tool[], Tool[]>();

export function asListedHere(recorded: KnownListing): KnownListing {
  const tools = searched.get(recorded.tools) ?? withPathsInWording(recorded.tools);
  searched.set(recorded.tools, tools);
  return { ...recorded, tools, instructions: withLocalPaths(recorded.instructions) };
}
