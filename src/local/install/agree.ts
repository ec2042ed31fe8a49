import { commandLine } from "../../launch/shell.ts";
import { type Drift, driftOf, formatDrift, whatDrifted } from "../running/drift.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { appendLog } from "../state/log.ts";
import type { Consent, Dialogue } from "./dialogue.ts";
import { listAsProbed } from "./package.ts";

export interface ToolQuestion {
  server: InstalledServer;
  drift: Drift;
  /** Whether the user's own values account for the difference. */
  isExplained: boolean;
}

/** Whether the server keeps its contract when it gets the probe's values in place of the user's. */
export async function keepsContract(server: InstalledServer): Promise<boolean> {
  if (server.kind !== "registry" || !server.release.tools_digest) return false;
  const listing = await listAsProbed(server);
  return listing !== undefined && (await driftOf(server, undefined, listing)) === undefined;
}

/**
 * Whether the user accepts a change. It takes `--accept-tools` or a yes in a terminal. Hostile text always takes a terminal,
 * because a model that the text has misled could pass any flag.
 */
export async function isAccepted(drift: Drift, { acceptTools }: Consent, { confirm }: Dialogue): Promise<boolean> {
  if (acceptTools && drift.warnings.length === 0) return true;
  return (await confirm?.(`Accept these ${whatDrifted(drift)}?`, false)) ?? false;
}

/** The fix after a change was not accepted. `command` is the command that was run. */
export function howToAccept({ warnings }: Drift, command: string[]): string {
  const plain = command.filter((word) => word !== "--accept-tools");
  return warnings.length > 0
    ? `The new text looks hostile, so no flag accepts it. To review it, run this in a terminal: ${commandLine(...plain)}`
    : `If you trust the difference: ${commandLine(...plain, "--accept-tools")}`;
}

/** Shows a difference and asks the user about it. A harmless one that the user's own values cause needs no flag. */
export async function agreeOnTools(question: ToolQuestion, consent: Consent, dialogue: Dialogue): Promise<boolean> {
  const { server, drift, isExplained } = question;
  const isOrdinary = isExplained && drift.warnings.length === 0;
  const canAccept = isOrdinary || dialogue.confirm || (consent.acceptTools && drift.warnings.length === 0);
  if (!canAccept) return false;

  const difference = `${server.name} lists other ${whatDrifted(drift)} than those recorded`;
  dialogue.say(
    isExplained ? `With your settings, ${difference}:` : `${difference}, and your settings do not explain it:`,
  );
  // A flag may turn on dozens of tools, and their whole text would bury the question.
  const named = drift.changes.map((change) => (change.kind === "added" ? { ...change, after: undefined } : change));
  dialogue.say(formatDrift(isOrdinary ? { ...drift, changes: named } : drift));
  const isAgreed = isOrdinary
    ? consent.acceptTools ||
      consent.yes ||
      ((await dialogue.confirm?.(`Accept these ${whatDrifted(drift)}?`, true)) ?? true)
    : await isAccepted(drift, consent, dialogue);
  if (isAgreed) appendLog({ event: "accept", server: server.name, bump: drift.bump });
  return isAgreed;
}
