import { ADAPTERS, ECOSYSTEMS } from "../ecosystems/adapters.ts";
import { type PackageSpec, packageIdentity, parsePackageSpec } from "../ecosystems/package-spec.ts";
import { getOwnProperty, mapValues } from "../formats/json-value.ts";
import type { IndexEntry } from "../formats/types.ts";
import { blocksOf, type Launchable, launchedPackage } from "../launch/blocks.ts";
import { matchTemplate } from "../launch/match-template.ts";
import { nativeEntry } from "../launch/published.ts";
import { packageRunOf } from "./runners.ts";
import { unwrap } from "./unwrap.ts";

/** What a configured server is, however its command is written. Its texts may hold secrets and placeholders. */
export interface Recognized {
  /** The package or the image, with the version or tag that the config asks for. A range counts as none. */
  package?: PackageSpec;
  /** The program, when the command names it apart from the package. */
  executable?: string;
  /** The address of a remote server, also when it is reached through `mcp-remote`. */
  url?: string;
  /** The `mcp-remote` package, when that is how the address is reached. */
  bridge?: PackageSpec;
  /** `tree`: a date or a digest fixes the dependencies too. Undefined when no package is run. */
  pinned?: "tree" | "version" | "no";
  /** The listed entry that has the same package, image or address. */
  entry?: IndexEntry;
  /** What the server itself is given. */
  args: string[];
  env: Record<string, string>;
  headers: Record<string, string>;
  /** The wrappers and the runner's flags that a pinned launch would not have, such as `wsl` or docker's `-v`. */
  specialFlags: string[];
}

/** One service often answers at both `/mcp` and `/sse`. */
const serviceAddress = (url: string): string =>
  url
    .replace(/[?#].*/, "")
    .replace(/(\/(mcp|sse))?\/?$/, "")
    .replace(/^\w+:\/\/[^/{]*/, (origin) => origin.toLowerCase());

const BRIDGE_PACKAGE = "mcp-remote";

function throughBridge(args: string[], env: Record<string, string>): Partial<Recognized> {
  // The bridge fills in `${NAME}` from its own environment.
  const fill = (text: string) => text.replace(/\$\{(\w+)\}/g, (whole, name) => getOwnProperty(env, name) ?? whole);
  const isValueOf = (index: number, flag: string) => args[index - 1] === flag;
  const headers = args.filter((_, index) => isValueOf(index, "--header")).map((text) => fill(text).split(/:\s*(.*)/s));
  const plainFlags = ["--header", "--transport", "--allow-http", "--no-oauth", "--debug", "--silent"];
  return {
    url: args.find(
      (arg, index) => /^(https?:\/\/|\{\w+\})/.test(arg) && !args[index - 1]?.match(/^--(header|resource)$/),
    ),
    headers: Object.fromEntries(headers),
    specialFlags: args
      .filter((arg) => arg.startsWith("--") && !plainFlags.includes(arg))
      .map((arg) => arg.replace(/=.*/s, "")),
  };
}

function pinOf({ ecosystem, version = "", digest }: PackageSpec, isDated: boolean): Recognized["pinned"] {
  if (ADAPTERS[ecosystem].pinnedBy === "digest") return digest ? "tree" : "no";
  if (!/^\d/.test(version)) return "no";
  return isDated ? "tree" : "version";
}

function describe(server: Launchable): Recognized {
  const { command, args = [], env = {}, url, headers = {} } = server[server.transport.default] ?? {};
  const nothing = { args: [], env: {}, headers: {}, specialFlags: [] };
  if (!command) return { ...nothing, url, headers };

  const plain = unwrap(command, args);
  const given = { ...env, ...plain.env };
  if (plain.program === BRIDGE_PACKAGE) return { ...nothing, ...throughBridge(plain.args, given) };
  const run = packageRunOf(plain);
  if (!run) return { ...nothing, args, env };

  const pinned = pinOf(run.spec, run.isDated);
  const specialFlags = [...plain.wrappers, ...run.specialFlags];
  if (run.spec.ecosystem === "npm" && run.spec.name === BRIDGE_PACKAGE) {
    const remote = throughBridge(run.serverArgs, given);
    return {
      ...nothing,
      ...remote,
      bridge: run.spec,
      pinned,
      specialFlags: [...specialFlags, ...(remote.specialFlags ?? [])],
    };
  }
  // A container gets only the variables that are named. One with no value comes from the client's environment.
  const passed =
    run.containerEnv &&
    mapValues(run.containerEnv, (value, name) => value ?? getOwnProperty(given, name) ?? `{${name}}`);
  const { spec, executable, serverArgs } = run;
  return { ...nothing, package: spec, executable, pinned, args: serverArgs, env: passed ?? given, specialFlags };
}

/** An entry's package. It is read from `install` where it can be, since a withdrawn entry has no launch. */
export function packageOfEntry(entry: IndexEntry): PackageSpec | undefined {
  if (entry.package) return entry.package;
  const ecosystem = ECOSYSTEMS.find((key) => typeof entry.install?.[key] === "string");
  const named = ecosystem && parsePackageSpec(ecosystem, entry.install?.[ecosystem] ?? "");
  return named ?? launchedPackage(nativeEntry(entry));
}

export const remoteUrlsOf = (entry: IndexEntry): string[] =>
  blocksOf(nativeEntry(entry)).flatMap(([, { url, command }]) => (url && !command ? url : []));

/** Makes the function that says what a configured server is, and which of these entries. It does no I/O. */
export function recognizerFor(entries: IndexEntry[]): (server: Launchable) => Recognized {
  const byPackage = new Map<string, IndexEntry[]>();
  let addresses: [string, IndexEntry][] | undefined;
  for (const entry of entries) {
    const spec = packageOfEntry(entry);
    if (spec) byPackage.set(packageIdentity(spec), [...(byPackage.get(packageIdentity(spec)) ?? []), entry]);
  }

  function listedAs({ package: spec, url }: Recognized): IndexEntry[] {
    if (spec) return byPackage.get(packageIdentity(spec)) ?? [];
    if (!url) return [];
    addresses ??= entries.flatMap((entry) =>
      remoteUrlsOf(entry).map((one): [string, IndexEntry] => [serviceAddress(one), entry]),
    );
    const address = serviceAddress(url);
    return addresses.filter(([listed]) => matchTemplate(listed, address, "[^/]+")).map(([, entry]) => entry);
  }

  return (server) => {
    const recognized = describe(server);
    const listed = listedAs(recognized);
    // Several entries may run one package.
    const entry = listed.find(({ name }) => name === server.name) ?? listed.find((one) => !one.deprecated) ?? listed[0];
    return { ...recognized, ...(entry && { entry }) };
  };
}
