import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { packageCommandOf } from "../../ecosystems/package-command.ts";
import {
  type Ecosystem,
  formatPackageSpec,
  type PackageSpec,
  packageIdentity,
  parsePackageSpec,
} from "../../ecosystems/package-spec.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import { runnerCommand } from "./launches.ts";

/** A flag with its value, or one word by itself. */
type Argument = [name: string, value?: string];

/** Without one of these, another package of the same name could run. They stay, so that the launch is refused. */
const CHOOSES_PACKAGE = /^--(package|(.*:)?registry|.*index.*|find-links)$/s;

function groupWords(ecosystem: Ecosystem, words: string[]): Argument[] {
  const { switches, aliases } = ADAPTERS[ecosystem].runner;
  const grouped: Argument[] = [];
  for (const word of words) {
    const last = grouped.at(-1);
    if (word.startsWith("-")) {
      const [name = "", value] = word.split(/[= ](.*)/s);
      grouped.push([getOwnProperty(aliases, name) ?? name, value]);
    } else if (last?.[0].startsWith("-") && last[1] === undefined && !switches.includes(last[0])) last[1] = word;
    else grouped.push([word]);
  }
  return grouped;
}

/**
 * What follows `npx -y`, `uvx` or `docker run -i --rm`, up to the server's own arguments, for a package with these
 * `runtimeArguments`. An argument that the registry does not allow is named in `leftOut`.
 */
export function runnerWords(listed: PackageSpec, runtimeWords: string[]): { words: string[]; leftOut: string[] } {
  const { ecosystem } = listed;
  const { command, args: given } = runnerCommand(ecosystem, []);
  const all = groupWords(ecosystem, runtimeWords);
  const from = all.find(([name]) => name === ADAPTERS[ecosystem].runner.packageFlag);
  const program = from && all.find(([name]) => !name.startsWith("-") && name !== command);
  const flags: string[] = [];
  const leftOut: string[] = [];
  let spec = listed;

  for (const argument of all) {
    const [name, value] = argument;
    const words = value === undefined ? [name] : [name, value];
    const named = parsePackageSpec(ecosystem, value ?? name);
    const namesPackage = value === undefined || ["--from", "--with", "--package"].includes(name);
    if (namesPackage && named && packageIdentity(named) === packageIdentity(listed))
      spec = { ...spec, extras: named.extras ?? spec.extras, version: spec.version ?? named.version };
    else if (argument === program || argument === from || name === command || given.includes(name)) continue;
    else if (CHOOSES_PACKAGE.test(name) || isAllowed(listed, words)) flags.push(...words);
    else leftOut.push(words.join(" "));
  }

  if (!from) return { words: [...flags, formatPackageSpec(spec)], leftOut };
  const source = parsePackageSpec(ecosystem, from[1] ?? "");
  const isListed = source && packageIdentity(source) === packageIdentity(listed);
  const origin = isListed ? formatPackageSpec(spec) : (from[1] ?? "");
  return { words: [...flags, from[0], origin, program?.[0] ?? listed.name], leftOut };
}

const isAllowed = (spec: PackageSpec, words: string[]): boolean =>
  packageCommandOf(runnerCommand(spec.ecosystem, [...words, formatPackageSpec(spec)]))?.serverArgs.length === 0;
