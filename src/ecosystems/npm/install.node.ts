import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "ini";
import semver from "semver";
import { FindingError } from "../../findings/finding.ts";
import { callersVariables } from "../../process/environment.ts";
import { privateFolder, removeFolder } from "../../process/temp-folders.ts";
import type { Installed, InstallRequest } from "../installed.ts";
import {
  digestMismatch,
  networkSettings,
  noProgram,
  realProgram,
  runInstaller,
  unavailable,
} from "../installer.node.ts";
import { formatPackageSpec } from "../package-spec.ts";
import { npmConfig } from "./config.node.ts";
import { foreignDependency, type Lock, packagesIn, programOf, refuseForeignDependencies } from "./lock.node.ts";

/** These outrank the user's own settings, which could otherwise give another tree than the one that was checked. */
const FLAGS = [
  ...["--global=false", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error", "--bin-links"],
  ...["--package-lock", "--lockfile-version=3", "--omit-lockfile-registry-resolved=false", "--include=optional"],
  ...["--include=peer", "--legacy-peer-deps=false", "--strict-peer-deps=false", "--engine-strict=false"],
  ...["--save", "--dry-run=false", "--package-lock-only=false", "--location=project", "--workspaces=false"],
  ...["--install-strategy=hoisted", "--fetch-timeout=120000"],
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

const HOW_TO_REACH_REGISTRY =
  /^(\/\/.*|(@.+:)?registry|ca|cafile|strict-ssl|(https-|no)?proxy|fetch-retries|replace-registry-host)$/;

export async function installNpm(request: InstallRequest): Promise<Installed> {
  const { command, pin, folder } = request;
  const { name } = command.spec;
  // For a bare name, npm takes the newest release that suits this Node, so two machines would record two versions.
  const release = formatPackageSpec({ ...command.spec, version: pin.version ?? "latest" });
  writeFileSync(join(folder, "package.json"), '{ "private": true }\n');
  const args = ["install", `--prefix=${folder}`, ...FLAGS, "--ignore-scripts", `--before=${pin.resolved_at}`, release];
  await (request.sandbox ? fetchInSandbox : fetchAsUser)(release, args, folder).catch((cause) => {
    const detail = cause instanceof FindingError ? cause.findings[0]?.detail : undefined;
    if (!/code EALLOW|git-dependencies-are-refused/.test(detail ?? "")) throw cause;
    throw foreignDependency(`${release} has a dependency from outside the package registry`, detail);
  });

  const lock: Lock = JSON.parse(readFileSync(join(folder, "package-lock.json"), "utf8")).packages;
  const locked = lock[`node_modules/${name}`];
  if (!locked?.integrity) throw unavailable(`The package registry gives no digest for ${release}`);
  const digests = locked.integrity.split(/\s+/);
  if (pin.digest && !digests.includes(pin.digest)) throw digestMismatch(release, pin.digest, locked.integrity);
  refuseForeignDependencies(lock);
  if (request.runScripts) await runScripts(release, request);

  const [bin, file] = programOf(name, locked);
  const program = join("node_modules", ".bin", bin);
  const [link, target] = [join(folder, program), join(folder, "node_modules", name, file)];
  if (
    !existsSync(link) ||
    !existsSync(target) ||
    (process.platform !== "win32" && realpathSync(link) !== realpathSync(target))
  )
    throw noProgram(
      `The program ${bin} is not a file of ${release}`,
      "Publish the package with the file that its `bin` names.",
    );

  const digest = pin.digest ?? digests.find((one) => one.startsWith("sha512-")) ?? (digests[0] as string);
  const node = locked.engines?.node;
  return {
    package: { ecosystem: "npm", name, version: locked.version, digest, resolved_at: pin.resolved_at },
    dependencies: packagesIn(lock),
    program,
    ...(node && semver.validRange(node) && !semver.satisfies(process.version, node) && { needsNode: node }),
  };
}

/** Only npm's own code runs here, so it may have every variable: an `.npmrc` can name any of them. */
const fetchAsUser = (release: string, args: string[], cwd: string) =>
  runInstaller(release, { command: "npm", args, cwd, env: { ...callersVariables(/./), ...REGISTRY_ONLY } });

function npmInSandbox(args: string[], cwd: string, env: Record<string, string>) {
  const cli = realProgram("npm", [dirname(process.execPath)]);
  return { launch: { command: "node", args: [cli, ...args], cwd, env }, npmFolder: dirname(dirname(cli)) };
}

/** The credentials are in a file that only this step sees, and in this step no code of the package runs. */
async function fetchInSandbox(release: string, args: string[], folder: string): Promise<string> {
  const config = Object.entries(await npmConfig()).filter(
    ([key, value]) => HOW_TO_REACH_REGISTRY.test(key) && value !== null && value !== "",
  );
  const certificates = config.flatMap(([key, value]) => (/(^ca|:ca|:cert|:key)file$/.test(key) ? String(value) : []));
  const network = networkSettings();
  const secrets = privateFolder();
  try {
    const userconfig = join(secrets, "npmrc");
    writeFileSync(userconfig, stringify(Object.fromEntries(config)));
    const env = { ...network.env, ...REGISTRY_ONLY, npm_config_userconfig: userconfig };
    const { launch, npmFolder } = npmInSandbox(args, folder, env);
    const readOnly = [npmFolder, userconfig, ...network.files, ...certificates.filter((file) => existsSync(file))];
    return await runInstaller(release, launch, { readOnly, writable: [folder], network: true });
  } finally {
    removeFolder(secrets);
  }
}

async function runScripts(release: string, { folder, sandbox, allowNetwork }: InstallRequest): Promise<string> {
  const args = ["rebuild", `--prefix=${folder}`, "--ignore-scripts=false", "--no-update-notifier"];
  if (!sandbox) return runInstaller(release, { command: "npm", args, cwd: folder, env: {} });
  const { launch, npmFolder } = npmInSandbox(args, folder, {});
  return runInstaller(release, launch, { readOnly: [npmFolder], writable: [folder], network: allowNetwork }).catch(
    (cause) => {
      if (allowNetwork || !(cause instanceof FindingError)) throw cause;
      throw unavailable(`The install scripts of ${release} failed with no network`, cause.findings[0]?.detail);
    },
  );
}
