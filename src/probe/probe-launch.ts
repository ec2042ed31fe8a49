import { rmSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Installed } from "../ecosystems/installed.ts";
import { confinedRunArgs, removeContainer, writeEnvFile } from "../ecosystems/oci/image.node.ts";
import { packageCommandOf, startsContainer } from "../ecosystems/package-command.ts";
import type { Manifest } from "../formats/types.ts";
import type { Block } from "../launch/blocks.ts";
import { directManifest } from "../launch/direct-launch.node.ts";
import { pinManifest } from "../launch/pin.ts";
import { type Launch, resolveLaunch } from "../launch/resolve.ts";
import { freePort, socketIn, takesPlaceholder } from "../mcp/address.ts";
import type { StartOptions } from "../mcp/start.ts";
import { guardedFetch } from "../network/http.ts";
import { publicHosts } from "../process/guard/policy.ts";
import { SANDBOX_PATH } from "../process/sandbox.ts";
import { isSandboxed, type ProbeOptions } from "./probe-options.ts";
import type { Workspace } from "./workspace.ts";

export interface ProbeLaunch {
  launch: Launch;
  start: StartOptions;
  /** Runs after the server has been stopped. */
  cleanUp?: () => Promise<unknown>;
}

/** A variable that the manifest does not declare still reaches the server, as a credential does. */
function withVariables(manifest: Manifest, names: string[]): Manifest {
  const { credentials = [] } = manifest;
  const undeclared = names.filter((name) => !credentials.some(({ env_var }) => env_var === name));
  const added = undeclared.map((name) => ({ id: name, env_var: name, description: name }));
  return { ...manifest, credentials: [...credentials, ...added] };
}

/** The program or the script of the user's own command, which may be outside its folder. */
function ownProgram({ command = "", args = [] }: Block, folder: string): string[] {
  const script = args.find((arg) => /\.([cm]?[jt]s|py|sh)$/.test(arg));
  const paths = [command, script ?? ""].map((word) => resolve(folder, word));
  return paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

/** How a probe starts an entry's default transport: a remote server, an image, a package or any other command. */
export async function probeLaunch(
  written: Manifest,
  installed: Installed | undefined,
  workspace: Workspace,
  options: ProbeOptions,
): Promise<ProbeLaunch> {
  const manifest = withVariables(written, Object.keys(options.env ?? {}));
  const { root, cwd, values } = workspace;
  const transport = manifest.transport.default;
  const block: Block = manifest[transport] ?? {};
  const port = takesPlaceholder(block, "port") ? await freePort() : undefined;
  const socketPath = takesPlaceholder(block, "socket_path") ? socketIn(root, "mcp.sock") : undefined;
  // An earlier start in this workspace was killed, and left its socket behind.
  if (socketPath) rmSync(socketPath, { force: true });
  const launchOf = (entry: Manifest) => resolveLaunch(entry, { values, port, socketPath });
  const inSandbox = isSandboxed(options);
  const network = Boolean(manifest.probe?.network && options.allowNetwork);

  const command = packageCommandOf(block);
  if (command && installed && startsContainer(block)) {
    if (!inSandbox) return { launch: launchOf(pinManifest(manifest, installed.package)), start: {} };
    const confinement = { container: basename(root), envFile: join(root, "variables"), network };
    const args = confinedRunArgs(command, installed.package, confinement);
    const launch = launchOf({ ...manifest, [transport]: { ...block, args } });
    writeEnvFile(confinement.envFile, launch.process?.env ?? {});
    return {
      launch: {
        ...launch,
        process: { command: block.command ?? "", args: launch.process?.args ?? [], env: {} },
      },
      start: {},
      cleanUp: () => removeContainer(confinement.container),
    };
  }

  const path = inSandbox ? SANDBOX_PATH : undefined;
  const launch = launchOf(installed ? directManifest(manifest, installed, workspace.packageFolder, path) : manifest);
  if (!launch.process) return { launch, start: options.own ? {} : { fetch: guardedFetch(options.privateHosts) } };

  // The user's own command may need their home, for a version manager or a virtual environment.
  const env = { ...((installed || inSandbox) && workspace.env), ...launch.process.env };
  const readOnly = options.own && !installed ? [cwd, ...ownProgram(block, cwd)] : [];
  return {
    launch: { ...launch, process: { ...launch.process, env, cwd } },
    start: inSandbox ? { sandbox: { readOnly, writable: [root], network: network ? publicHosts() : undefined } } : {},
  };
}
