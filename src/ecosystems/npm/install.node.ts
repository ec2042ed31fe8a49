import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import semver from "semver";
import { error, FindingError } from "../../findings/finding.ts";
import { programPath } from "../../formats/package-root.node.ts";
import type { Lock, LockedPackage } from "../../formats/types.ts";
import { publicHosts } from "../../process/guard/policy.ts";
import type { Installed, InstallRequest } from "../installed.ts";
import { digestMismatch, noProgram, runInstaller, unavailable } from "../installer.node.ts";
import { checkTree } from "./check-tree.node.ts";
import { npmConfig } from "./config.node.ts";
import type { FetchJob, FetchResult, PackageSummary } from "./fetch/job.ts";
import { afterSharedDownloads } from "./fetch/shared-downloads.ts";
import { installTarball } from "./install-file.node.ts";
import { pathOf, topPackage } from "./package-lock.ts";
import { programOf } from "./program.node.ts";
import { resolveNpm } from "./resolve.node.ts";
import { runNpm, withRegistryAccess } from "./run.node.ts";

/** Installs the lock's tree. With no lock, it first makes one from the date. */
export async function installNpm(request: InstallRequest): Promise<Installed> {
  const { command, pin, folder } = request;
  const { name } = command.spec;
  if (request.file) {
    const { summary, ...installed } = await installTarball(request.file, request);
    if (request.runScripts) await runScripts(name, request);
    return { ...installed, program: installedProgram(name, summary, folder) };
  }
  const lock = request.lock ?? (await resolveNpm(request));
  const top = topPackage(lock, name);
  const { version, digests: [digest] = [] } = top ?? {};
  if (!top || !version || !digest) throw digestMismatch(name, pin.digest ?? "nothing", "of no package in its lock");
  const release = `${name}@${version}`;
  if (pin.digest && pin.digest !== digest) throw digestMismatch(release, pin.digest, digest);

  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, dependencies: { [name]: version } }));
  const summary = await fetchPackages(release, packagesForThisMachine(lock), request);
  if (request.isLockUnchecked) checkTree(lock, top, folder);
  if (request.runScripts) await runScripts(release, request);

  const { node } = summary;
  return {
    package: { ecosystem: "npm", name, version, digest, resolved_at: pin.resolved_at },
    lock,
    program: installedProgram(name, summary, folder),
    ...(node && !suitsThisNode(node) && { needsNode: node }),
  };
}

const suitsThisNode = (range: string): boolean =>
  !semver.validRange(range) || semver.satisfies(process.version, range, { includePrerelease: true });

/** package.json's rule for `os` and `cpu`. */
function allows(list: string[] = [], value: string): boolean {
  const isOnlyExclusions = list.every((item) => item.startsWith("!"));
  return !list.includes(`!${value}`) && (isOnlyExclusions || list.includes(value) || list.includes("any"));
}

function packagesForThisMachine({ packages }: Lock): LockedPackage[] {
  const unsuited = packages.filter(
    ({ os, cpu, node = "*" }) => !(allows(os, process.platform) && allows(cpu, process.arch) && suitsThisNode(node)),
  );
  const required = unsuited.find(({ optional }) => !optional);
  if (required)
    throw new FindingError(
      error("INSTALL_FAILED", {
        what: `${required.name}@${required.version} is not made for ${process.platform} on ${process.arch}`,
        why: "The server cannot run without it.",
        fix: `Use a machine that it supports: ${[required.os, required.cpu].flat().filter(Boolean).join(", ")}.`,
      }),
    );
  const skipped = unsuited.map((locked) => `${pathOf(locked)}/`);
  return packages.filter((locked) => !locked.bundled && !skipped.some((path) => `${pathOf(locked)}/`.startsWith(path)));
}

/** A process of its own does this, so that a stranger's archives are unpacked in the sandbox. */
async function fetchPackages(release: string, packages: LockedPackage[], request: InstallRequest) {
  const { command, folder, sandbox } = request;
  const program = programPath("fetch-packages");
  // npm's cache finds a tarball by its digest alone, and an unchecked lock could give the digest of another package.
  const cache = sandbox || request.isLockUnchecked ? undefined : String((await npmConfig()).cache);
  const fileText = (settings: FetchJob["settings"]) =>
    JSON.stringify({ name: command.spec.name, folder, packages, settings, cache } satisfies FetchJob);
  const run = () =>
    withRegistryAccess({ sandbox, fileText }, ({ file, env, readOnly }) =>
      runInstaller(
        release,
        { command: sandbox ? "node" : process.execPath, args: [program, file], cwd: folder, env },
        sandbox ? { readOnly: [program, ...readOnly], writable: [folder], network: "machine" } : undefined,
      ),
    );
  const result: FetchResult = JSON.parse(await (cache ? afterSharedDownloads(packages, run) : run()));
  if ("failure" in result) throw new FindingError(result.failure);
  return result;
}

function installedProgram(name: string, summary: PackageSummary, folder: string): string {
  const [bin, file] = programOf(name, summary);
  const program = join("node_modules", ".bin", bin);
  const [link, target] = [join(folder, program), join(folder, "node_modules", name, file)];
  const exists = existsSync(link) && existsSync(target);
  if (exists && (process.platform === "win32" || realpathSync(link) === realpathSync(target))) return program;
  throw noProgram(
    `The program ${bin} is not a file of ${name}`,
    "Publish the package with the file that its `bin` names.",
  );
}

async function runScripts(release: string, { folder, sandbox, allowNetwork }: InstallRequest): Promise<void> {
  const args = ["rebuild", `--prefix=${folder}`, "--ignore-scripts=false", "--no-update-notifier"];
  // Without this, npm 12 skips every script and still reports success.
  const env = { npm_config_dangerously_allow_all_scripts: "true" };
  try {
    await runNpm(
      release,
      { args, cwd: folder, env },
      sandbox ? { writable: [folder], network: allowNetwork ? publicHosts() : undefined } : undefined,
    );
  } catch (cause) {
    if (!sandbox || allowNetwork || !(cause instanceof FindingError)) throw cause;
    throw unavailable(`The install scripts of ${release} failed with no network`, cause.findings[0]?.detail);
  }
}
