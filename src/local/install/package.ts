import { join } from "node:path";
import { scrubber, scrubJson } from "../../contract/scrub.ts";
import { installPackage } from "../../ecosystems/install.node.ts";
import { writeLockFile } from "../../ecosystems/lock-file.node.ts";
import { dateFlagOf, packageCommandOf } from "../../ecosystems/package-command.ts";
import { formatPackageSpec } from "../../ecosystems/package-spec.ts";
import { findingsOf } from "../../findings/finding.ts";
import { timestamp } from "../../formats/json-value.ts";
import type { Lock, Manifest } from "../../formats/types.ts";
import { launchedPackage } from "../../launch/blocks.ts";
import { DEFAULT_TIMEOUT_MS } from "../../mcp/connect.ts";
import { observe } from "../../probe/observe.ts";
import { probeLaunch } from "../../probe/probe-launch.ts";
import { makeWorkspace } from "../../probe/workspace.ts";
import { removeFolder } from "../../process/temp-folders.ts";
import { packageMounts } from "../confine/files.ts";
import { confinementOf } from "../confine/status.ts";
import { storedIndex } from "../index/cache.ts";
import { fetchLock } from "../index/lock.ts";
import { loadIndex } from "../index/source.ts";
import { isUnlisted, type RegistryServer } from "../servers/servers.ts";
import { UNLISTED } from "../state/config.ts";
import { type KnownListing, packageFolder } from "../state/installation.ts";
import type { Dialogue } from "./dialogue.ts";
import { shareTree, takeSharedTree, treeKey } from "./shared-packages.ts";

/** Installs the server's package in its folder, from the lock that it was recorded with. Any other launch needs nothing. */
export async function withPackage(
  server: RegistryServer,
  { say }: Dialogue,
  isShared = false,
): Promise<RegistryServer> {
  const { manifest, transport, folder } = server;
  const command = packageCommandOf(manifest[transport]);
  if (!command) return server;
  const spec = { ...launchedPackage(manifest), ...command.spec };
  const pin = manifest.package ?? { resolved_at: timestamp(new Date(dateFlagOf(command)?.value ?? Date.now())) };
  const runScripts = manifest.probe?.install_scripts;
  const isLockUnchecked = isUnlisted(server) && server.project !== undefined;
  const { tree_digest, digest } = manifest.package ?? {};
  const key = isShared && tree_digest && treeKey(tree_digest, digest, spec.name, command.executable, runScripts);
  let result = key ? takeSharedTree(key, folder) : undefined;
  if (!result) {
    say(`Fetching ${formatPackageSpec(spec)}`);
    const request = { command: { ...command, spec }, pin, folder: packageFolder(folder), runScripts };
    const takesOnlyProgram = server.index === UNLISTED;
    result = await installPackage({ ...request, takesOnlyProgram, lock: await recordedLock(server), isLockUnchecked });
    if (key) shareTree(key, folder, result);
  }
  const { lock, ...installed } = result;
  if (lock) writeLockFile(join(folder, "lock.json"), lock);
  if (installed.needsNode) say(`Warning: it asks for Node ${installed.needsNode}, and this is ${process.version}.`);
  return { ...server, installed };
}

async function recordedLock({ index: address, release }: RegistryServer): Promise<Lock | undefined> {
  if (!address || !release.package?.tree_digest) return undefined;
  return fetchLock(storedIndex(address) ?? (await loadIndex({ index: address })), release);
}

/** What the server lists with the probe's values and folders in place of the user's, or undefined if it will not say. */
export async function listAsProbed(server: RegistryServer): Promise<KnownListing | undefined> {
  const { installed, folder } = server;
  const manifest = server.manifest as Manifest;
  const sandbox = (await confinementOf(server))?.confined === true;
  const options = { now: new Date(), own: { folder: process.cwd(), sandbox } };
  const workspace = makeWorkspace(manifest, options, installed !== undefined || sandbox);
  try {
    const launch = await probeLaunch(
      manifest,
      installed,
      { ...workspace, packageFolder: packageFolder(folder) },
      options,
    );
    if (launch.start.sandbox) launch.start.sandbox.mounts = packageMounts(packageFolder(folder));
    const { listing } = await observe(
      launch,
      Math.max(DEFAULT_TIMEOUT_MS, 1000 * (manifest.probe?.timeout_seconds ?? 0)),
    );
    const hidePackage = scrubber([[packageFolder(folder), "<package>"]]);
    return scrubJson(listing, (text) => workspace.scrub(hidePackage(text)));
  } catch (cause) {
    return void findingsOf(cause);
  } finally {
    removeFolder(workspace.root);
  }
}
