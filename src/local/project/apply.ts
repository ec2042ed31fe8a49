// Puts one agreed plan in place.

import { error, FindingError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import { removeFolder } from "../../process/temp-folders.ts";
import { confirmSensitive } from "../install/consent.ts";
import type { Consent, Dialogue } from "../install/dialogue.ts";
import { putInPlace, withCredentials } from "../install/install.ts";
import { confirmWiderPermissions } from "../install/wider-permissions.ts";
import { isUnlisted, knownListing } from "../servers/servers.ts";
import { unsetCredentials } from "../servers/settings.ts";
import { changeStore } from "../servers/store.ts";
import type { KnownListing } from "../state/installation.ts";
import { appendLog } from "../state/log.ts";
import { lockDigest } from "./lock-file.ts";
import { lockedTools, toolDifferences } from "./locked.ts";
import type { Plan } from "./plan.ts";

export interface SyncConsent extends Consent {
  frozen?: boolean;
  /** The command's words, for a fix that says to run it again. */
  retry: string[];
}

/** Asks what one server needs beside the common consent. Gives the plan with the answers in it. */
export async function askAbout(plan: Plan, consent: SyncConsent, dialogue: Dialogue): Promise<Plan> {
  const { server, job } = plan;
  if (!job) return plan;
  const { release, replaces, index } = job;
  if (consent.frozen && !plan.locked?.tools && (!plan.locked || release.tools_digest || isUnlisted(server)))
    throw new FindingError(
      error("PROJECT_LOCK_OUTDATED", {
        what: `The lock does not have the release and the tools of ${quoted(server.name)}`,
        why: "--frozen never changes the lock, so it was not installed.",
        fix: "Run `hive-mcp sync`, and commit the lock.",
      }),
    );
  const isConfirmed =
    replaces?.index === index.address && replaces.release.name === release.name && replaces.manifest.security_sensitive;
  if (release.security_sensitive && !isConfirmed) await confirmSensitive(server.name, consent.retry, consent, dialogue);
  await confirmWiderPermissions({ ...job, retry: consent.retry }, consent, dialogue);
  const missing = dialogue.ask ? [] : unsetCredentials(server, "error");
  if (missing.length > 0 && consent.retry[0] === "sync") throw new FindingError(missing);
  return { ...plan, job: await withCredentials(job, dialogue) };
}

/** A teammate gets the tools that are in the lock, or is told that they differ. */
async function checkLockedTools(
  { locked, before, server }: Plan,
  listing: KnownListing,
  consent: SyncConsent,
  dialogue: Dialogue,
): Promise<void> {
  const differences =
    locked?.tools && server.kind === "registry" ? toolDifferences(locked, lockedTools(server, listing)) : [];
  if (differences.length === 0) return;
  const what = `${quoted(server.name)} lists other tools than those in the project's lock`;
  const detail = differences.join("\n");
  // This machine had the same release with these very tools, so the new settings account for the difference.
  const isExplained = before?.agreement?.lockDigest === lockDigest(locked) && before && knownListing(before);
  if (!consent.frozen) {
    if (isExplained || consent.acceptTools || dialogue.confirm) dialogue.say(`${what}:\n${detail}`);
    if (isExplained || consent.acceptTools || (await dialogue.confirm?.("Lock these tools instead?", false))) return;
  }
  const why = "Your team would not get the same tools, so it was not installed.";
  const fix = `If the difference is meant: ${commandLine(...consent.retry.filter((word) => word !== "--frozen"), "--accept-tools")}`;
  throw new FindingError(
    error(consent.frozen ? "PROJECT_LOCK_OUTDATED" : "SERVER_TOOLS_CHANGED", { what, why, detail, fix }),
  );
}

/** A project's own command or URL is only recorded, as `add` does it: its script may not be built yet. */
async function recordCommandOrUrl({ server, before }: Plan) {
  const { name, project } = server;
  await changeStore((store) => store.add(server, "hive-mcp sync"), project);
  // It may hold a sign-in for the old address. A package's folder stays, since it may hold saved data.
  if (before?.kind === "custom") removeFolder(before.folder);
  appendLog({ event: "add", server: name, project });
  return { server, findings: unsetCredentials(server) };
}

export function applyPlan(plan: Plan, consent: SyncConsent, dialogue: Dialogue) {
  if (!plan.job) return recordCommandOrUrl(plan);
  const beforeCommit = (listing: KnownListing) => checkLockedTools(plan, listing, consent, dialogue);
  // The user has agreed to the settings, and so to the tools that they turn on.
  return putInPlace({ ...plan.job, beforeCommit }, { ...consent, yes: true }, dialogue);
}
