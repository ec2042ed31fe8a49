import { createHash } from "node:crypto";
import { join } from "node:path";
import type { PinnedPackage } from "../../formats/types.ts";
import { privateFolder, removeFolder } from "../../process/temp-folders.ts";
import { runInstaller } from "../installer.node.ts";
import type { RunnerCopy } from "../node-adapter.ts";
import { pinnedNpxArgs } from "./adapter.ts";
import { npmConfig } from "./config.node.ts";

/** npx names the folder by a digest of the package as it was written, and has no command that prints it. */
export async function npxCopy(pin: PinnedPackage, runsScripts?: boolean): Promise<RunnerCopy> {
  const flags = pinnedNpxArgs(pin, runsScripts);
  const spec = flags.pop() as string;
  const key = createHash("sha512").update(spec).digest("hex").slice(0, 16);
  const folder = join(String((await npmConfig()).cache), "_npx", key, "node_modules");
  return {
    folder,
    // npx writes its lock files again at every start, but links the programs only once.
    lastInstalledFile: join(folder, ".bin"),
    async fetch() {
      // In a project's folder, npx would use that project's packages and settings.
      const cwd = privateFolder();
      const args = [...flags, `--package=${spec}`, "--", "node", "--version"];
      await runInstaller(spec, { command: "npx", args, cwd, env: {} }).finally(() => removeFolder(cwd));
    },
  };
}
