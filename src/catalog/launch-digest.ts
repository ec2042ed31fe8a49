import { digestOf } from "../contract/digest.node.ts";
import type { Contract, Manifest } from "../formats/types.ts";
import { pinManifest } from "../launch/pin.ts";

/** Names what a probe starts, so that a result is never shown for a launch that it was not about. */
export function launchDigest(manifest: Manifest, contract: Contract | undefined): string {
  const pinned = pinManifest(manifest, contract?.package);
  const transport = pinned.transport.default;
  return digestOf({ transport, block: pinned[transport] });
}
