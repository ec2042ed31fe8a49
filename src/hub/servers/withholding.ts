import { diffTools } from "../../contract/diff.ts";
import { toolsDigest } from "../../contract/digest.node.ts";
import type { Finding } from "../../findings/finding.ts";
import { driftOf, toolsChanged } from "../../local/running/drift.ts";
import { withLaterTools } from "../../local/running/later-tools.ts";
import type { InstalledServer } from "../../local/servers/servers.ts";
import type { KnownListing } from "../../local/state/installation.ts";

export interface Withholding {
  /** The changed, new and removed ones. */
  tools: Set<string>;
  /** What changed, and how to accept it. */
  finding: Finding;
}

/** Undefined when the live tools are the recorded ones. With only a digest to go by, none of them can be cleared. */
async function withholding(
  server: InstalledServer,
  accepted: KnownListing | undefined,
  live: KnownListing,
): Promise<Withholding | undefined> {
  if (accepted && toolsDigest(accepted) === toolsDigest(live)) return undefined;
  const drift = await driftOf(server, accepted, live);
  if (!drift) return undefined;
  // The names in `drift` are for showing, and may have lost a part that looks like a secret.
  const names = accepted
    ? diffTools(accepted, live).changes.flatMap(({ tool, bump }) => (bump === "none" ? [] : tool))
    : live.tools.map(({ name }) => name);
  return { tools: new Set(names.filter(Boolean)), finding: toolsChanged(server.name, drift) };
}

export async function compareTools(server: InstalledServer, known: KnownListing | undefined, live: KnownListing) {
  const expected = known && withLaterTools(server, known, live);
  return { expected, withheld: await withholding(server, expected, live) };
}
