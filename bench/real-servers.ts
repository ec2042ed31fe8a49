import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { readEntries } from "../src/catalog/chosen-entries.ts";
import { packagesIn } from "../src/ecosystems/lock.ts";
import { packageCommandOf } from "../src/ecosystems/package-command.ts";
import { writeTextFile } from "../src/formats/files.node.ts";
import { layout } from "../src/formats/layout.ts";
import { packageRoot } from "../src/formats/package-root.node.ts";
import { entryNames } from "../src/formats/registry-folder.node.ts";
import type { IndexEntry, Lock } from "../src/formats/types.ts";
import { nativeEntry } from "../src/launch/published.ts";
import { resolveLaunch } from "../src/launch/resolve.ts";
import type { InstalledServer } from "../src/local/servers/servers.ts";
import type { Entry } from "../src/manifest/entry.node.ts";
import { callersVariables, NETWORK_SETTINGS } from "../src/process/environment.ts";
import type { Row } from "./measure.ts";

export const REAL_SERVERS = ["everything", "filesystem", "memory", "playwright", "sequential-thinking"];

/** The registry's entries that have a contract. */
export const recordedEntries = (): Entry[] =>
  readEntries(packageRoot, entryNames(packageRoot)).entries.filter(({ contract }) => contract);

/** What reaches the caller's package registry, with a cache that lasts from one benchmark to the next. */
export const npmSettings = (): Record<string, string> => ({
  npm_config_registry: execFileSync("npm", ["config", "get", "registry"], { encoding: "utf8" }).trim(),
  npm_config_cache: join(packageRoot, ".cache", "npm"),
  npm_config_update_notifier: "false",
});

export const networkSettings = (): Record<string, string> => callersVariables(NETWORK_SETTINGS);

/** The arguments with which npx installs an entry's pinned package and runs nothing of it. */
export function npxInstallArgs(entry: IndexEntry): string[] {
  const { stdio } = nativeEntry(entry);
  const command = packageCommandOf(stdio);
  if (!entry.package || !command) throw new Error(`${entry.name} needs a contract.`);
  const runnerArgs = stdio?.args?.slice(0, command.specIndex + 1) ?? [];
  return [...runnerArgs.toSpliced(-1, 0, "--package"), "--call", "exit"];
}

/** A server's start through npx at its quickest, when it does not ask the registry. */
export function warmNpxLaunch({ manifest, values }: InstalledServer) {
  const stdio = { ...manifest.stdio, args: ["--prefer-offline", ...(manifest.stdio?.args ?? [])] };
  return resolveLaunch({ ...manifest, stdio }, { values });
}

/** Puts the entries' locked packages in npm's cache, and runs nothing. By date, npx may get other versions than those. */
export function fillNpmCache(entries: IndexEntry[], settings: Record<string, string>): void {
  const locks = entries.map(({ name }): Lock => JSON.parse(readFileSync(join(packageRoot, layout.lock(name)), "utf8")));
  const packages = new Set(locks.flatMap(packagesIn).map(({ name, version }) => `${name}@${version}`));
  execFileSync("npm", ["cache", "add", "--prefer-offline", ...packages], { env: { ...process.env, ...settings } });
}

/** The words of a `hive-mcp install` that asks nothing. */
export function installArgs(entry: IndexEntry, index: string, folder: string): string[] {
  const folders = entry.credentials?.filter(({ kind }) => kind === "path") ?? [];
  const settings = folders.flatMap(({ env_var }) => ["--set", `${env_var}=${folder}`]);
  return ["install", entry.name, "--index", index, "--accept-sensitive", ...settings];
}

/** The row whose ratio to its baseline is the median. */
export function medianRow(rows: Row[], goal: Row["goal"]): Row {
  const ratio = ({ ours, baseline }: Row) => ours / (baseline?.value ?? 1);
  const middle = rows.toSorted((a, b) => ratio(a) - ratio(b))[Math.floor(rows.length / 2)] as Row;
  return { ...middle, name: `the median of those ${rows.length}`, goal };
}

/** A `node` that runs npm as usual. In place of a package's program it only adds a line to a file, so no server starts. */
export function writeNodeStandIn(folder: string, marker: string): void {
  const script = `#!/bin/sh\ncase "$1" in */node_modules/.bin/*) echo "$1" >> '${marker}'; exit 1;; esac\nexec '${process.execPath}' "$@"\n`;
  writeTextFile(join(folder, "node"), script, { mode: 0o755 });
  // A confined server would get the real Node, so this machine seems to have no sandbox. Only `WITHOUT_NETWORK` passes.
  const bwrap = `#!/bin/sh\n[ "$1" = --dev-bind ] && exec '${which.sync("bwrap")}' "$@"\necho 'not permitted' >&2\nexit 1\n`;
  writeTextFile(join(folder, "bwrap"), bwrap, { mode: 0o755 });
}
