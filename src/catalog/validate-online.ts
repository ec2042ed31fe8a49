import pLimit from "p-limit";
import type { Finding } from "../findings/finding.ts";
import { findRegistryRoot, readSettings } from "../formats/registry-folder.node.ts";
import { placeInManifest } from "../manifest/check.ts";
import type { Entry } from "../manifest/entry.node.ts";
import { onlineFindings } from "../manifest/online.node.ts";

const LOOKUPS_AT_ONCE = 8;

export async function validateOnline(entries: Entry[]): Promise<Finding[]> {
  const findings = await pLimit(LOOKUPS_AT_ONCE).map(entries, async ({ folder, manifest, contract, document }) => {
    const privateHosts = readSettings(findRegistryRoot(folder)).private_hosts;
    return placeInManifest(await onlineFindings(manifest, { pin: contract?.package, privateHosts }), document);
  });
  return findings.flat();
}
