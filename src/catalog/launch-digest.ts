import { createHash } from "node:crypto";
import { canonicalJson } from "../contract/canonical.ts";
import type { Contract, Manifest } from "../formats/types.ts";
import { pinManifest } from "../launch/pin.ts";

/** Names what a probe starts, so that a result is never shown for a launch that it was not about. */
export function launchDigest(manifest: Manifest, contract: Contract | undefined): string {
  const pinned = pinManifest(manifest, contract?.package);
  const transport = pinned.transport.default;
  return createHash("sha256")
    .update(canonicalJson({ transport, block: pinned[transport] }))
    .digest("hex");
}
