import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { callersVariables } from "../../process/environment.ts";
import type { ProcessLaunch } from "../../process/launch.ts";
import type { Sandbox } from "../../process/sandbox.ts";
import { privateFolder, removeFolder } from "../../process/temp-folders.ts";
import { networkSettings, realProgram, runInstaller } from "../installer.node.ts";
import { type NpmConfig, registrySettings } from "./config.node.ts";

/** Runs npm. In the sandbox it is the npm that came with this Node. */
export function runNpm(subject: string, launch: Omit<ProcessLaunch, "command">, sandbox?: Sandbox): Promise<string> {
  if (!sandbox) return runInstaller(subject, { ...launch, command: "npm" });
  const cli = realProgram("npm", [dirname(process.execPath)]);
  const readOnly = [dirname(dirname(cli)), ...(sandbox.readOnly ?? [])];
  return runInstaller(subject, { ...launch, command: "node", args: [cli, ...launch.args] }, { ...sandbox, readOnly });
}

interface RegistryAccess {
  /** The path of the file that holds the registry's address and credentials. */
  file: string;
  env: Record<string, string>;
  /** What a sandbox must be shown. */
  readOnly: string[];
}

/**
 * Runs a step that talks to the package registry, and in which no code of a package runs. The credentials are in a
 * file that exists only during the step. It gets none of the user's other npm settings, which could change the tree.
 */
export async function withRegistryAccess<Result>(
  { sandbox, fileText }: { sandbox?: boolean; fileText: (settings: NpmConfig) => string },
  step: (access: RegistryAccess) => Promise<Result>,
): Promise<Result> {
  const settings = await registrySettings();
  const certificates = Object.entries(settings)
    .flatMap(([key, value]) => (/(^ca|:ca|:cert|:key)file$/.test(key) ? String(value) : []))
    .filter((path) => existsSync(path));
  const network = networkSettings();
  // A version manager's `npm` may need any variable.
  const env = sandbox ? network.env : callersVariables(/^(?!npm_config_)/i);
  const folder = privateFolder();
  try {
    const file = join(folder, "settings");
    writeFileSync(file, fileText(settings));
    return await step({ file, env, readOnly: [file, ...network.files, ...certificates] });
  } finally {
    removeFolder(folder);
  }
}
