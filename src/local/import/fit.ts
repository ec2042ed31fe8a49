// Sorts what a config gives a server into the values that its entry declares and the user's own additions.

import { dirname } from "node:path";
import type { Recognized } from "../../clients/recognize.ts";
import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { containerVariables, type PackageCommand, packageCommandOf } from "../../ecosystems/package-command.ts";
import { packageIdentity } from "../../ecosystems/package-spec.ts";
import { listed } from "../../findings/text.ts";
import type { IndexEntry, Transport } from "../../formats/types.ts";
import { type Block, blocksOf } from "../../launch/blocks.ts";
import { matchTemplate } from "../../launch/match-template.ts";
import { placeholdersIn } from "../../launch/placeholders.ts";
import { nativeEntry } from "../../launch/published.ts";
import type { Overrides } from "../state/installed.ts";

export interface Fit extends Overrides {
  transport: Transport;
  /** The user's arguments, which follow the entry's. */
  args: string[];
  /** What the entry does and the config did not, each as the end of a sentence that starts with "The entry". */
  differences: string[];
}

/** Why the entry would not do what the config does, as a clause. */
export interface Misfit {
  misfit: string;
}

const isFlag = (word: string | undefined): boolean => Boolean(word?.startsWith("-"));

/** The entry's arguments, with each flag beside its value. */
function groupsOf(args: string[]): { flag?: string; value?: string }[] {
  return args.flatMap((word, index) => {
    const before = args[index - 1];
    if (!isFlag(word)) return isFlag(before) && !before?.includes("=") ? [] : { value: word };
    const [flag, inline] = word.split(/=(.*)/s);
    return { flag, value: inline ?? (isFlag(args[index + 1]) ? undefined : args[index + 1]) };
  });
}

function fitArgs(entrysArgs: string[], given: string[]): (Pick<Fit, "env" | "args"> & { added: string[] }) | Misfit {
  const args = [...given];
  const env: Fit["env"] = {};
  const added: string[] = [];
  for (const { flag, value } of groupsOf(entrysArgs)) {
    const index = flag ? args.findIndex((word) => word === flag || word.startsWith(`${flag}=`)) : 0;
    const word = args[index];
    if (word === undefined || (!flag && isFlag(word))) {
      if (placeholdersIn(value ?? "").length === 0) added.push([flag, value].filter(Boolean).join(" "));
      continue;
    }
    const isApart = word === flag && value !== undefined;
    const usersValue = isApart ? args[index + 1] : flag ? word.slice(flag.length + 1) : word;
    const values = matchTemplate(value ?? "", usersValue ?? "");
    if (!values) return { misfit: `the entry has ${[flag, value].filter(Boolean).join(" ")}, and yours differs there` };
    Object.assign(env, values);
    args.splice(index, isApart ? 2 : 1);
  }
  return { env, args, added };
}

/** A variable that the entry makes from a declared value gives that value. Any other stays the user's own. */
function fitEnv(entry: IndexEntry, templates: Fit["env"], given: Fit["env"]): Fit["env"] {
  const env = { ...given };
  for (const [name, template] of Object.entries(templates)) {
    const value = env[name];
    if (value === undefined) continue;
    const values = matchTemplate(template, value);
    if (values) delete env[name];
    // The entry puts a file of its own name in a folder, and the user has named another file.
    const folder = entry.credentials?.find(
      ({ env_var, kind }) => kind === "path" && template.startsWith(`{${env_var}}/`),
    );
    Object.assign(env, values ?? (folder && { [folder.env_var]: dirname(value) }));
  }
  return env;
}

function packageMisfit(
  entry: IndexEntry,
  block: Block,
  command: PackageCommand,
  given: Recognized,
): string | undefined {
  const { spec, executable = spec.name.replace(/.*\//, "") } = command;
  if ((given.executable ?? executable) !== executable) return "it runs another program of the package";
  if (given.package?.extras && given.package.extras !== spec.extras) return "it asks for other extras of the package";
  if (!entry.package && given.pinned !== "no")
    return "you have pinned it, and the registry has not recorded a release yet";
  if (!ADAPTERS[spec.ecosystem].runsInContainer) return undefined;
  const passed = [
    ...containerVariables(command).map(({ value }) => value),
    ...(entry.package
      ? [...Object.keys(block.env ?? {}), ...(entry.credentials ?? []).map(({ env_var }) => env_var)]
      : []),
  ];
  const lost = Object.keys(given.env).filter((name) => !passed.includes(name));
  return lost.length > 0 ? `the entry does not pass ${listed(lost)} into the container` : undefined;
}

function fitPackage(entry: IndexEntry, given: Recognized, identity: string): Fit | Misfit {
  const block = nativeEntry(entry).stdio;
  const command = packageCommandOf(block);
  if (!block || !command || packageIdentity(command.spec) !== identity)
    return { misfit: "the entry does not start it over stdio" };
  const misfit = packageMisfit(entry, block, command, given);
  const fitted = misfit ? { misfit } : fitArgs(command.serverArgs, given.args);
  if ("misfit" in fitted) return fitted;
  const env = { ...fitEnv(entry, block.env ?? {}, given.env), ...fitted.env };
  const differences = fitted.added.map((words) => `adds the argument ${words}`);
  return { transport: "stdio", env, headers: {}, args: fitted.args, differences };
}

function fitAddress(entry: IndexEntry, { url = "", headers: given }: Recognized): Fit | Misfit {
  const remotes = blocksOf(nativeEntry(entry)).filter(([, block]) => block.url && !block.command);
  const valuesIn = (block: Block) =>
    matchTemplate(block.url?.replace(/\/$/, "") ?? "", url.replace(/\/$/, ""), "[^/?&#]+");
  const same = remotes.find(([, block]) => valuesIn(block));
  const [transport, block] = same ?? remotes[0] ?? [];
  // A query may narrow what the server does, as `?read_only=true` would.
  if (!transport || !block || (!same && /[?#]/.test(url))) return { misfit: "its address has a query of its own" };

  const env = { ...valuesIn(block) };
  const headers = { ...given };
  for (const [name, value] of Object.entries(given)) {
    const template = Object.entries(block.headers ?? {}).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
    const values = template && matchTemplate(template, value);
    if (values) delete headers[name];
    Object.assign(env, values || {});
  }
  return { transport, env, headers, args: [], differences: same ? [] : [`connects to ${block.url}`] };
}

/** The settings with which the entry does what the config does. */
export const fitEntry = (entry: IndexEntry, given: Recognized): Fit | Misfit =>
  given.package ? fitPackage(entry, given, packageIdentity(given.package)) : fitAddress(entry, given);
