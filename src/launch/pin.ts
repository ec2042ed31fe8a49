import { ADAPTERS } from "../ecosystems/adapters.ts";
import { packageCommandOf } from "../ecosystems/package-command.ts";
import { packageIdentity } from "../ecosystems/package-spec.ts";
import type { Manifest, PinnedPackage } from "../formats/types.ts";
import { blocksOf } from "./blocks.ts";

/** The manifest with every launch of the recorded package fixed to that release and its dependencies. */
export function pinManifest(manifest: Manifest, pin: PinnedPackage | undefined): Manifest {
  if (!pin) return manifest;
  const credentials = manifest.credentials?.map(({ env_var }) => env_var) ?? [];
  const pinnedBlocks = blocksOf(manifest).flatMap(([transport, block]) => {
    const command = packageCommandOf(block);
    if (!command || packageIdentity(command.spec) !== packageIdentity(pin)) return [];
    const runnerArgs = ADAPTERS[pin.ecosystem].pinnedArgs(command, pin, {
      runsScripts: manifest.probe?.install_scripts,
      variables: [...credentials, ...Object.keys(block.env ?? {})],
    });
    return [[transport, { ...block, args: [...runnerArgs, ...command.serverArgs] }]];
  });
  return { ...manifest, ...Object.fromEntries(pinnedBlocks) };
}
