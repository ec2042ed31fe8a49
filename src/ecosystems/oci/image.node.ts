import { writeFileSync } from "node:fs";
import { FindingError } from "../../findings/finding.ts";
import type { PinnedPackage } from "../../formats/types.ts";
import type { Installed, InstallRequest } from "../installed.ts";
import { runInstaller, toolMissing } from "../installer.node.ts";
import type { PackageCommand } from "../package-command.ts";
import { lookUpRelease } from "../release.node.ts";
import { containerVariables } from "./adapter.ts";

const docker = (subject: string, ...args: string[]) => runInstaller(subject, { command: "docker", args, env: {} });

/** The engine checks the digest as it pulls. */
export async function pullImage({
  command: { spec },
  pin,
  sandbox,
  privateHosts = [],
}: InstallRequest): Promise<Installed> {
  await docker("The image", "version", "--format", "{{.Server.Version}}").catch((cause) => {
    throw toolMissing("docker", cause instanceof FindingError ? cause.findings[0]?.detail : undefined);
  });
  const version = pin.version ?? "latest";
  const known = pin.digest ?? spec.digest;
  // The look-up also keeps a stranger from pointing the engine at a private address. A user's own image may be at one.
  const hosts = sandbox ? privateHosts : [spec.name.split("/")[0] as string, ...privateHosts];
  const { digest } =
    known && !sandbox ? { digest: known } : await lookUpRelease({ ...spec, version, digest: known }, hosts);
  await docker(spec.name, "pull", "--quiet", `${spec.name}@${digest}`);
  return {
    package: { ecosystem: "docker", name: spec.name, version, digest, resolved_at: pin.resolved_at },
  };
}

interface Confinement {
  /** Names the container, so that it can be removed whatever it does. */
  container: string;
  envFile: string;
  network: boolean;
}

/** `docker run` for an untrusted image. Each folder that it would mount is replaced by an empty one. */
export function confinedRunArgs(
  command: PackageCommand,
  pin: PinnedPackage,
  { container, envFile, network }: Confinement,
): string[] {
  const valuesOf = (...names: string[]) =>
    command.flags.flatMap(({ name, value = "" }) => (names.includes(name) ? value : []));
  const folders = new Set(["/tmp", ...valuesOf("-v", "--volume").map((volume) => volume.split(":")[1])]);
  return [
    ["run", "--interactive", "--rm", "--init", "--name", container, "--env-file", envFile],
    network ? valuesOf("-p", "--publish").flatMap((ports) => ["--publish", ports]) : ["--network", "none"],
    [
      "--read-only",
      "--cap-drop",
      "ALL",
      "--security-opt",
      "no-new-privileges",
      "--memory",
      "2g",
      "--pids-limit",
      "1024",
    ],
    [...folders].flatMap((folder) => ["--tmpfs", `${folder}:size=256m`]),
    containerVariables(command).flatMap(({ value = "" }) => (value.includes("=") ? `--env=${value}` : [])),
    [`${pin.name}@${pin.digest}`, ...command.serverArgs],
  ].flat();
}

/** In a file, the entry's variables reach the container and not the `docker` command, which runs outside it. */
export function writeEnvFile(path: string, env: Record<string, string>): void {
  const lines = Object.entries(env).map(([name, value]) => `${name}=${value.replace(/[\r\n]+/g, " ")}\n`);
  writeFileSync(path, lines.join(""));
}

/** Killing the `docker` command leaves its container running. */
export const removeContainer = (container: string): Promise<unknown> =>
  docker("The container", "rm", "--force", container).catch(() => {});
