import { delimiter, dirname, join } from "node:path";
import type { Installed } from "../ecosystems/installed.ts";
import { packageCommandOf } from "../ecosystems/package-command.ts";
import { packageIdentity } from "../ecosystems/package-spec.ts";
import { blocksOf, type Launchable } from "./blocks.ts";

/**
 * The manifest with each launch of the package replaced by its installed program, which starts sooner than through
 * npx or uvx. As under those, the package's programs come first on the path. An image stays as it is.
 */
export function directManifest<Entry extends Launchable>(
  manifest: Entry,
  { package: pin, program }: Pick<Installed, "package" | "program">,
  folder: string,
  path = process.env.PATH ?? "",
): Entry {
  if (!program) return manifest;
  const command = join(folder, program);
  const blocks = blocksOf(manifest).flatMap(([transport, block]) => {
    const parsed = packageCommandOf(block);
    if (!parsed || packageIdentity(parsed.spec) !== packageIdentity(pin)) return [];
    const env = { ...block.env, PATH: dirname(command) + delimiter + path };
    return [[transport, { ...block, command, args: parsed.serverArgs, env }]];
  });
  return { ...manifest, ...Object.fromEntries(blocks) };
}
