import { digestOf } from "../contract/digest.node.ts";
import type { Contract, Manifest } from "../formats/types.ts";
import { pinManifest } from "../launch/pin.ts";

/** A digest of the launch that a probe starts, so that its result is never shown for another launch. */
export function launchDigest(manifest: Manifest, contract: Contract | undefined): string {
  const pinned = pinManifest(manifest, contract?.package);
  const transport = pinned.transport.default;
  return digestOf({ transport, block: pinned[transport] });
}
