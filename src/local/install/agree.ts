import type { ToolDiff } from "../../contract/diff.ts";
import { formatDiff } from "../../contract/diff-text.ts";
import { lintContract } from "../../contract/lint.ts";
import { isError } from "../../findings/finding.ts";
import { driftOf } from "../running/drift.ts";
import { withoutSecrets } from "../servers/secrets.ts";
import type { InstalledServer } from "../servers/servers.ts";
import type { KnownListing } from "../state/installation.ts";
import { appendLog } from "../state/log.ts";
import type { Consent, Dialogue } from "./dialogue.ts";
import { listAsProbed } from "./package.ts";

export interface ToolQuestion {
  server: InstalledServer;
  live: KnownListing;
  diff: ToolDiff;
  /** Whether the user's own values account for the difference. */
  isExplained: boolean;
}

/** Whether the server keeps its contract when it gets the probe's values in place of the user's. */
export async function keepsContract(server: InstalledServer): Promise<boolean> {
  if (server.kind !== "registry" || !server.release.tools_digest) return false;
  const listing = await listAsProbed(server);
  return listing !== undefined && (await driftOf(server, undefined, listing)) === undefined;
}

/** What a tool's text tries to hide from the user, among the tools that changed. */
export function hiddenInstructions({ server, live, diff }: Omit<ToolQuestion, "isExplained">): string[] {
  const changed = new Set(diff.changes.map(({ tool }) => tool));
  const tools = live.tools.filter(({ name }) => changed.has(name));
  const findings = lintContract({ tools, ...(changed.has("") && { instructions: live.instructions }) });
  return withoutSecrets(server, findings.filter(isError)).map(({ what }) => what);
}

/** Shows a difference and settles it with the user. One that the user's own values cause needs no flag. */
export async function agreeOnTools(question: ToolQuestion, consent: Consent, dialogue: Dialogue): Promise<boolean> {
  const { server, diff, isExplained } = question;
  const alarms = hiddenInstructions(question);
  const isOrdinary = isExplained && alarms.length === 0;
  if (!isOrdinary && !consent.acceptTools && !dialogue.confirm) return false;

  const heading = isExplained
    ? `With your settings, ${server.name} lists other tools than those recorded:`
    : `${server.name} lists other tools than those recorded, and your settings do not explain it:`;
  // A flag may turn on dozens of tools, and their whole text would bury the question.
  const named = diff.changes.map((change) => (change.kind === "added" ? { ...change, after: undefined } : change));
  dialogue.say(
    [
      heading,
      formatDiff(isOrdinary ? { ...diff, changes: named } : diff),
      ...alarms.map((alarm) => `Warning: ${alarm}`),
    ].join("\n"),
  );
  const isAgreed =
    consent.acceptTools || (isOrdinary && consent.yes) || (await dialogue.confirm?.("Accept these tools?", isOrdinary));
  if (isAgreed === false) return false;
  appendLog({ event: "accept", server: server.name, bump: diff.bump });
  return true;
}
