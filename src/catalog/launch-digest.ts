import { digestOf } from "../contract/digest.node.ts";
import type { Contract, Manifest } from "../formats/types.ts";
import { pinManifest } from "../launch/pin.ts";

/** The digests in stored histories have `--prefer-offline` before npx's date. No probe depends on that flag. */
const asStored = (args: string[], date: string): string[] =>
  args.flatMap((arg) => (arg === `--before=${date}` ? ["--prefer-offline", arg] : arg));

/** A digest of the launch that a probe starts, so that its result is never shown for another launch. */
export function launchDigest(manifest: Manifest, contract: Contract | undefined): string {
  const pin = contract?.package;
  const pinned = pinManifest(manifest, pin);
  const transport = pinned.transport.default;
  const block = pinned[transport];
  const args = pin && block?.args && asStored(block.args, pin.resolved_at);
  return digestOf({ transport, block: args ? { ...block, args } : block });
}
