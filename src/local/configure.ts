import { type Finding, warning } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { missingCredentials } from "../launch/credentials.ts";
import { agreeOnTools, keepsContract } from "./agree.ts";
import { commandLine } from "./command-line.ts";
import type { Consent, Dialogue } from "./dialogue.ts";
import { driftOf, toolsChanged } from "./drift.ts";
import { recordHealth, recordListing } from "./record.ts";
import { type InstalledServer, knownListing } from "./servers.ts";
import { missingCredential } from "./settings.ts";
import { visit } from "./visit.ts";

const asWarning = (finding: Finding): Finding => ({ ...finding, severity: "warning" });

/** Starts a registry server whose settings have changed, and records with the user the tools that these give it. */
export async function recheckTools(
  { before, after: server }: Record<"before" | "after", InstalledServer>,
  consent: Consent,
  dialogue: Dialogue,
): Promise<Finding[]> {
  const { name, manifest, values, held, withdrawn, entry } = server;
  const missing = missingCredentials(manifest, values);
  if (missing.length > 0) return missing.map((one) => asWarning(missingCredential(name, one, ["config", name])));
  if (!held || withdrawn || !entry.enabled) return [];

  const seen = await visit(server);
  if ("signIn" in seen) return [];
  await recordHealth(server, "failure" in seen ? seen.failure.what : undefined);
  if ("failure" in seen) return [asWarning(seen.failure)];

  const accepted = knownListing(server);
  const live = seen.listing;
  const diff = await driftOf(server, accepted, live);
  if (diff) {
    const earlier = await visit(before);
    const isExplained =
      "listing" in earlier ? !(await driftOf(before, accepted, earlier.listing)) : await keepsContract(server);
    if (!(await agreeOnTools({ server, live, diff, isExplained }, consent, dialogue))) return [toolsChanged(name, diff)];
  }
  await recordListing(server, live);
  return [];
}

export const notSet = (name: string, key: string): Finding =>
  warning("SERVER_UNKNOWN_SETTING", {
    what: `${quoted(name)} has no setting ${quoted(key)}`,
    why: "There was nothing to remove.",
    fix: `See its settings with: ${commandLine("config", name)}`,
  });
