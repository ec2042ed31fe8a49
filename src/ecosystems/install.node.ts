import { accessSync, constants, mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Lock } from "../formats/types.ts";
import { UnreachableError } from "../network/unreachable.ts";
import { NODE_ADAPTERS } from "./adapters.node.ts";
import { ADAPTERS } from "./adapters.ts";
import type { Installed, InstallRequest } from "./installed.ts";
import { unavailable } from "./installer.node.ts";
import { requireRecordedLock, treeDigest } from "./lock-file.node.ts";
import type { ResolveRequest } from "./node-adapter.ts";

/**
 * Installs one release from its lock, or with none as of a date, and checks every digest before any of its code runs.
 * Throws a `FindingError`. `directManifest` gives the launch of what it installed.
 */
export async function installPackage(request: InstallRequest): Promise<Installed> {
  const { spec } = request.command;
  requireRecordedLock(request);
  mkdirSync(request.folder, { recursive: true });
  const pin = { ...request.pin, version: request.pin.version ?? spec.version };
  const folder = realpathSync(request.folder);
  if (!ADAPTERS[spec.ecosystem].runsInContainer) requireRunnable(folder);
  const installed = await NODE_ADAPTERS[spec.ecosystem].install({ ...request, pin, folder }).catch(asFinding);
  if (!installed.lock) return installed;
  return { ...installed, package: { ...installed.package, tree_digest: treeDigest(installed.lock) } };
}

/** The lock that a release and a date give today, with nothing installed. An image has none. Throws a `FindingError`. */
export async function resolvePackage(request: ResolveRequest): Promise<Lock | undefined> {
  return NODE_ADAPTERS[request.command.spec.ecosystem].resolve?.(request).catch(asFinding);
}

function asFinding(cause: unknown): never {
  throw cause instanceof UnreachableError ? unavailable(cause.message) : cause;
}

/** On a file system that is mounted `noexec`, every package would seem to be broken. */
function requireRunnable(folder: string): void {
  const trial = join(folder, ".runnable");
  writeFileSync(trial, "", { mode: 0o700 });
  try {
    accessSync(trial, constants.X_OK);
  } catch {
    const what = `No program can run in ${folder}, as on a file system that is mounted noexec`;
    throw unavailable(what, undefined, "Set TMPDIR, or for an installed server HIVE_HOME, to a folder where one can.");
  } finally {
    rmSync(trial);
  }
}
