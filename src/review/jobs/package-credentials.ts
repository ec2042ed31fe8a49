import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { privateFolder, removeFolder } from "../../process/temp-folders.ts";

/**
 * Gives npm and uv a private package registry's secrets while `work` runs. Only the steps that download see them: a
 * server's sandbox gets neither this file nor this process's variables. GitHub passes an unset secret as empty text.
 */
export async function withPackageCredentials<T>(work: () => Promise<T> | T): Promise<T> {
  const { PACKAGES_NPMRC: npmrc, PACKAGES_UV_INDEX: uvIndex } = process.env;
  if (uvIndex) process.env.UV_INDEX = uvIndex.trim();
  if (!npmrc) return work();
  const folder = privateFolder();
  try {
    process.env.npm_config_userconfig = join(folder, "npmrc");
    writeFileSync(process.env.npm_config_userconfig, npmrc);
    return await work();
  } finally {
    removeFolder(folder);
  }
}
