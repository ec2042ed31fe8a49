import type { Finding } from "../../findings/finding.ts";
import { asWarning } from "../../findings/finding.ts";
import { driftFinding, driftOf } from "../running/drift.ts";
import { obstaclesTo } from "../running/health.ts";
import { listInstalled } from "../running/start.ts";
import { recordHealth, recordListing } from "../servers/record.ts";
import { type InstalledServer, knownListing } from "../servers/servers.ts";
import { agreeOnTools, keepsContract } from "./agree.ts";
import type { Consent, Dialogue } from "./dialogue.ts";

/** Starts a registry server whose settings have changed, and records with the user the tools that these give it. */
export async function recheckTools(
  { before, after: server }: Record<"before" | "after", InstalledServer>,
  consent: Consent,
  dialogue: Dialogue,
): Promise<Finding[]> {
  const { name, enabled } = server;
  if (!enabled || obstaclesTo(server).length > 0) return [];

  const seen = await listInstalled(server);
  if ("signIn" in seen) return [];
  if ("failure" in seen) {
    await recordHealth(server, seen.failure.what);
    return [asWarning(seen.failure)];
  }

  const accepted = knownListing(server);
  const live = seen.listing;
  const diff = await driftOf(server, accepted, live);
  if (diff) {
    const earlier = await listInstalled(before);
    const isExplained =
      "listing" in earlier ? !(await driftOf(before, accepted, earlier.listing)) : await keepsContract(server);
    if (!(await agreeOnTools({ server, drift: diff, isExplained }, consent, dialogue)))
      return [driftFinding(name, diff)];
  }
  await recordListing(server, live);
  // Last, since a running hub reads the accepted tools again when `installed.json` changes.
  await recordHealth(server);
  return [];
}
