import {
  containerVariables,
  type PackageCommand,
  packageCommandOf,
  type RunnerFlag,
} from "../ecosystems/package-command.ts";
import { formatPackageSpec, packageIdentity } from "../ecosystems/package-spec.ts";
import type { Manifest, PinnedPackage } from "../formats/types.ts";
import { blocksOf } from "./blocks.ts";
import { placeholdersIn } from "./placeholders.ts";

/**
 * npx keys its cache on the package spec alone, and ignores `--before` once it has the package.
 * Repeating the date as build metadata gives each date a cache of its own.
 */
export function pinnedNpxArgs(
  pin: Pick<PinnedPackage, "name" | "version" | "resolved_at">,
  runsScripts = false,
): string[] {
  return [
    "-y",
    ...(runsScripts ? [] : ["--ignore-scripts"]),
    "--prefer-offline",
    `--before=${pin.resolved_at}`,
    `${pin.name}@${pin.version.replace(/\+.*/, "")}+${pin.resolved_at.replace(/\D/g, "")}`,
  ];
}

/** A long flag stays one argument with its placeholder, so that both are left out when there is no value. */
const flagArgs = (flags: RunnerFlag[]): string[] =>
  flags.flatMap(({ name, value }) => {
    if (value === undefined) return [name];
    return name.startsWith("--") && placeholdersIn(value).length > 0 ? [`${name}=${value}`] : [name, value];
  });

function pinnedUvxArgs({ spec, flags, executable }: PackageCommand, pin: PinnedPackage): string[] {
  const kept = flagArgs(flags.filter(({ name }) => name !== "--exclude-newer"));
  const exact = formatPackageSpec({ ...spec, version: pin.version });
  return [...kept, "--exclude-newer", pin.resolved_at, ...(executable ? ["--from", exact, executable] : [exact])];
}

/** A container sees only the variables that are named, so the entry's own are added. */
function pinnedDockerArgs(command: PackageCommand, pin: PinnedPackage, variables: string[]): string[] {
  const named = containerVariables(command).map(({ value }) => value?.split("=")[0]);
  const added = [...new Set(variables)].filter((name) => !named.includes(name)).flatMap((name) => ["-e", name]);
  return ["run", ...flagArgs(command.flags), ...added, `${pin.name}@${pin.digest}`];
}

/** The manifest with every launch of the recorded package fixed to that release and its dependencies. */
export function pinManifest(manifest: Manifest, pin: PinnedPackage | undefined): Manifest {
  if (!pin) return manifest;
  const credentials = manifest.credentials?.map(({ env_var }) => env_var) ?? [];
  const pinnedBlocks = blocksOf(manifest).flatMap(([transport, block]) => {
    const command = packageCommandOf(block);
    if (!command || packageIdentity(command.spec) !== packageIdentity(pin)) return [];
    const runnerArgs = {
      npm: () => pinnedNpxArgs(pin, manifest.probe?.install_scripts),
      pip: () => pinnedUvxArgs(command, pin),
      docker: () => pinnedDockerArgs(command, pin, [...credentials, ...Object.keys(block.env ?? {})]),
    }[pin.ecosystem]();
    return [[transport, { ...block, args: [...runnerArgs, ...command.serverArgs] }]];
  });
  return { ...manifest, ...Object.fromEntries(pinnedBlocks) };
}
