import { listed } from "../../findings/text.ts";
import { noProgram } from "../installer.node.ts";

/** npx's rule: the only program, under however many names, or else the one that is named after the package. */
export function programOf(name: string, { bin = {} }: { bin?: Record<string, string> }): [name: string, file: string] {
  const programs = Object.entries(bin);
  const isOnlyOne = new Set(Object.values(bin)).size === 1;
  const chosen = isOnlyOne ? programs[0] : programs.find(([program]) => program === name.replace(/^@[^/]+\//, ""));
  if (chosen) return chosen;
  const has = programs.length ? `the programs ${listed(Object.keys(bin))}, and npx cannot choose` : "no program";
  throw noProgram(`${name} has ${has}`, "Publish it with one `bin`, or with one that is named after the package.");
}
