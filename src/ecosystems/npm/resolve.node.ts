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
  ...["--package-lock-only", "--lockfile-version=3", "--ignore-scripts", "--no-audit", "--no-fund"],
  ...["--no-update-notifier", "--loglevel=error", "--fetch-timeout=120000"],
  ...["--fetch-retry-mintimeout=1000", "--fetch-retry-maxtimeout=5000"],
];

/** As variables, since an older npm does not know them all. It would run a git dependency's scripts, so it gets no git. */
const REGISTRY_ONLY = {
  npm_config_allow_git: "none",
  npm_config_allow_remote: "none",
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
  const packageLock = await askNpm(release, request)
    .catch(async (cause) => {
      if (!(await refusedRegistrysTarball(cause))) throw cause;
      return askNpm(release, request, { npm_config_allow_remote: "all" });
    })
    .catch((cause) => {
      const output = outputOf(cause);
      if (!/code EALLOW|git-dependencies-are-refused/.test(output)) throw cause;
      throw foreignDependency(`${release} needs a package that is not served by the package registry`, output);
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

const outputOf = (cause: unknown): string => (cause instanceof FindingError && cause.findings[0]?.detail) || "";

/** When npm must look inside a package, as for bundled dependencies, it takes the registry's tarball for a remote one. */
async function refusedRegistrysTarball(cause: unknown): Promise<boolean> {
  const [, address = ""] = /code EALLOWREMOTE.*?(https?:[^\s"]+)/s.exec(outputOf(cause)) ?? [];
  const origin = URL.parse(address)?.origin;
  const registries = Object.entries(await npmConfig()).filter(([key]) => /^(@.+:)?registry$/.test(key));
  return origin !== undefined && registries.some(([, registry]) => URL.parse(String(registry))?.origin === origin);
}

async function askNpm(release: string, { pin, sandbox }: ResolveRequest, allowed = {}): Promise<PackageLock> {
  const folder = privateFolder();
  try {
    writeFileSync(join(folder, "package.json"), '{ "private": true }\n');
    const args = ["install", `--prefix=${folder}`, ...FLAGS, `--before=${pin.resolved_at}`, release];
    const { cache, offline } = await npmConfig();
    const usersCache = !sandbox && { npm_config_cache: String(cache), npm_config_offline: String(offline) };
    await withRegistryAccess({ sandbox, fileText: stringify }, ({ file, env, readOnly }) => {
      const configFiles = { npm_config_userconfig: file, npm_config_globalconfig: join(folder, "no-global-settings") };
      const launch = {
        args,
        cwd: folder,
        env: { ...env, ...usersCache, ...configFiles, ...REGISTRY_ONLY, ...allowed },
      };
      return runNpm(release, launch, sandbox ? { readOnly, writable: [folder], network: true } : undefined);
    });
    return JSON.parse(readFileSync(join(folder, "package-lock.json"), "utf8")).packages;
  } finally {
    removeFolder(folder);
  }
}
