// What the hub's tests and its benchmark both need: installed servers, real packages, and a machine with no network.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { indexEntry } from "../src/catalog/index.ts";
import { loadCatalog } from "../src/catalog/load.ts";
import { digestOf } from "../src/contract/digest.node.ts";
import { packageRoot } from "../src/formats/package-root.node.ts";
import type { Contract, Manifest } from "../src/formats/types.ts";
import { lockDigest, writeProjectLock } from "../src/local/project/lock-file.ts";
import { addressKey, fileNameOf } from "../src/local/state/home.ts";
import { installationFolder, type KnownListing, storedListing } from "../src/local/state/installation.ts";
import { type InstalledEntry, newEntry } from "../src/local/state/installed.ts";
import { compactVersionedText, writePrivateFile } from "../src/local/state/private-files.ts";
import type { ToolRules } from "../src/selection/rules.ts";
import { writeScratchJson } from "./corpus.ts";
import type { Row } from "./measure.ts";

const PACKAGES = {
  "@modelcontextprotocol/server-everything": "2026.8.31",
  "@modelcontextprotocol/server-filesystem": "2026.8.31",
  "@modelcontextprotocol/server-memory": "2026.8.31",
  "mcp-proxy": "6.11.8",
  supergateway: "4.0.0",
};
const RESOLVED_AT = "2027-01-02T00:00:00Z";

export const TOKEN = "a-token-for-the-benchmark-alone-0123456789";

/** Put before a command, this leaves it nothing but loopback. Other people's programs run no other way. */
export const WITHOUT_NETWORK = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];

/** Runs a file of this folder with no network. It prints each row as a line of JSON. */
export async function* rowsWithoutNetwork(file: string, args: string[], env = process.env): AsyncIterable<Row> {
  const command = [...WITHOUT_NETWORK, process.execPath, "--import", "tsx", join(packageRoot, "bench", file), ...args];
  const options = { env, extendEnv: false, stderr: "inherit", timeout: 1_800_000 } as const;
  for await (const line of execa(options)`${command}`) yield JSON.parse(line);
}

/** Installs the real servers and proxies once, with their scripts off, and gives the path of one's program. */
export function realProgram(name: string): string {
  const cwd = join(packageRoot, ".cache", "hub-packages");
  const stamp = join(cwd, "installed.json");
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== JSON.stringify(PACKAGES)) {
    writeScratchJson(join(cwd, "package.json"), { private: true, dependencies: PACKAGES });
    const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--engine-strict=false", `--before=${RESOLVED_AT}`];
    execFileSync("npm", ["install", "--prefix", cwd, ...flags], { cwd, stdio: "pipe", timeout: 200_000 });
    writeFileSync(stamp, JSON.stringify(PACKAGES));
  }
  return join(cwd, "node_modules", ".bin", name);
}

export interface Placed {
  manifest: Manifest;
  /** With a contract it is a registry's server, and without one the user's own. */
  contract?: Contract;
  /** The list that is on record for it. */
  known?: KnownListing;
  rules?: ToolRules;
  entry?: Partial<InstalledEntry>;
}

/** Writes the state that installing these servers leaves, with no package fetched and nothing started. */
export function placeServers(state: string, servers: Placed[], token?: string): void {
  if (token) writePrivateFile(join(state, "hub", "token"), token);
  const entries = servers.map(({ manifest, contract, known, rules, entry: fields }) => {
    const published = contract && indexEntry({ manifest, contract });
    const entry = newEntry(published ?? manifest, { source: contract ? "registry" : "local", ...fields });
    const folder = join(state, "servers", basename(installationFolder(manifest.name, entry)));
    const write = (file: string, value: object) =>
      writeScratchJson(join(folder, file), { format_version: 1, ...value });
    const index = join(state, "index", "registry_index.json");
    if (published) write("installation.json", { index, entry: published, transport: manifest.transport.default });
    if (known) writePrivateFile(join(folder, "tools.json"), compactVersionedText(known));
    const consent = join(state, "consent", `${fileNameOf(manifest.name)}.json`);
    if (rules) writeScratchJson(consent, { format_version: 1, tool_rules: rules });
    return [manifest.name, entry];
  });
  writeScratchJson(join(state, "installed.new"), { servers: Object.fromEntries(entries) });
  renameSync(join(state, "installed.new"), join(state, "installed.json"));
}

/** Writes a project with these servers and their rules, its lock, and the state that `sync` leaves. `folder` is a real path. */
export function placeProject(state: string, folder: string, servers: Placed[]): void {
  const lock = new Map(
    servers.map(({ manifest: { name, version }, contract }) => {
      const tools = Object.fromEntries(contract?.tools.map((tool) => [tool.name, digestOf(tool)]) ?? []);
      return [name, { use: name, version, package: contract?.package, tools }];
    }),
  );
  const members = servers.map(({ manifest, rules }) => [manifest.name, rules ?? {}]);
  writeScratchJson(join(folder, "mcp_registry.json"), { servers: Object.fromEntries(members) });
  writeProjectLock(folder, lock);
  const agreed = servers.map(({ rules: _inFile, ...server }) => {
    const { name } = server.manifest;
    return { ...server, entry: { agreement: { definition: { use: name }, lockDigest: lockDigest(lock.get(name)) } } };
  });
  placeServers(join(state, "projects", addressKey(folder)), agreed);
}

/** This registry's servers that have a contract. They are for listing: never call one. */
export const registryServers = (): Placed[] =>
  loadCatalog(packageRoot, new Date()).entries.flatMap(({ manifest, contract }) =>
    contract ? { manifest, contract, known: storedListing(contract) } : [],
  );
