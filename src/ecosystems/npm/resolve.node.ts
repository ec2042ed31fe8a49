import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "ini";
import { error, FindingError } from "../../findings/finding.ts";
import { validate as validateLock } from "../../formats/generated/lock.ts";
import { schemaFindings } from "../../formats/schema-findings.ts";
import type { Lock } from "../../formats/types.ts";
import { privateFolder, removeFolder } from "../../process/temp-folders.ts";
import type { InstallRequest } from "../installed.ts";
import { unavailable } from "../installer.node.ts";
import { formatPackageSpec } from "../package-spec.ts";
import { npmConfig } from "./config.node.ts";
import { foreignDependency, lockFrom, type PackageLock, refuseForeignDependencies } from "./package-lock.ts";
import { runNpm, withRegistryAccess } from "./run.node.ts";

const FLAGS = [
  ...["--lockfile-version=3", "--ignore-scripts", "--no-audit", "--no-fund"],
  ...["--no-update-notifier", "--loglevel=error", "--fetch-timeout=120000"],
  ...["--fetch-retry-mintimeout=1000", "--fetch-retry-maxtimeout=5000"],
];

/** As variables, since an older npm does not know them all. It would run a git dependency's scripts, so it gets no git. */
const REGISTRY_ONLY = {
  npm_config_allow_git: "none",
  // npm takes the registry's own tarball for a remote one when it looks for bundled dependencies in it.
  // A dependency on a URL is refused afterwards, from the tree.
  npm_config_allow_remote: "all",
  npm_config_allow_file: "none",
  npm_config_allow_directory: "none",
  npm_config_git: "git-dependencies-are-refused",
};

type ResolveRequest = Pick<InstallRequest, "command" | "pin" | "sandbox">;

/** The tree that npm gives for a release and a date. It downloads only packages that bundle or pin their dependencies. */
export async function resolveNpm(request: ResolveRequest): Promise<Lock> {
  const { command, pin } = request;
  // For a bare name, npm takes the newest release that suits this Node, so two machines would record two versions.
  const release = formatPackageSpec({ ...command.spec, version: pin.version ?? command.spec.version ?? "latest" });
  const packageLock = await askNpm(release, request).catch((cause) => {
    const detail = cause instanceof FindingError ? cause.findings[0]?.detail : undefined;
    if (!/code EALLOW|git-dependencies-are-refused/.test(detail ?? "")) throw cause;
    throw foreignDependency(`${release} has a dependency from git or a path`, detail);
  });
  refuseForeignDependencies(packageLock);

  const lock = lockFrom(packageLock);
  const unverifiable = lock.packages.find(({ bundled, digests }) => !bundled && digests.length === 0);
  if (unverifiable)
    throw unavailable(`The package registry gives no digest for ${unverifiable.name}@${unverifiable.version}`);
  const [misfit] = schemaFindings(validateLock, lock);
  if (!misfit) return lock;
  throw new FindingError(
    error("INSTALL_FAILED", {
      what: `The dependencies of ${release} do not fit in a lock: ${misfit.what}`,
      why: "A package is installed only from a lock.",
      fix: "Publish it without that dependency, or with fewer.",
    }),
  );
}

async function askNpm(release: string, request: ResolveRequest): Promise<PackageLock> {
  const folder = privateFolder();
  try {
    writeFileSync(join(folder, "package.json"), '{ "private": true }\n');
    await npmInstall(release, ["--package-lock-only", release], { ...request, folder });
    return JSON.parse(readFileSync(join(folder, "package-lock.json"), "utf8")).packages;
  } finally {
    removeFolder(folder);
  }
}

/** Runs `npm install` in the folder as of the pin's date, with no scripts. `settings` are npm's, as variables. */
export async function npmInstall(
  subject: string,
  words: string[],
  { pin, sandbox, folder }: Pick<InstallRequest, "pin" | "sandbox" | "folder">,
  settings: Record<string, string> = {},
): Promise<void> {
  const args = ["install", `--prefix=${folder}`, ...FLAGS, `--before=${pin.resolved_at}`, ...words];
  const { cache, offline } = await npmConfig();
  const usersCache = !sandbox && { npm_config_cache: String(cache), npm_config_offline: String(offline) };
  await withRegistryAccess({ sandbox, fileText: stringify }, ({ file, env, readOnly }) => {
    const configFiles = { npm_config_userconfig: file, npm_config_globalconfig: join(folder, "no-global-settings") };
    const launch = { args, cwd: folder, env: { ...env, ...usersCache, ...configFiles, ...REGISTRY_ONLY, ...settings } };
    return runNpm(subject, launch, sandbox ? { readOnly, writable: [folder], network: "machine" } : undefined);
  });
}
