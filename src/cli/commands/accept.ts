import { error, FindingError } from "../../findings/finding.ts";
import { counted, quoted } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import { howToAccept, isAccepted } from "../../local/install/agree.ts";
import { moveLock } from "../../local/project/changes.ts";
import { driftFinding, driftOf, formatDrift } from "../../local/running/drift.ts";
import { obstaclesTo } from "../../local/running/health.ts";
import { waitingChanges } from "../../local/running/later-changes.ts";
import { listInstalled } from "../../local/running/start.ts";
import { requireServer } from "../../local/servers/find.ts";
import { recordHealth, recordListing } from "../../local/servers/record.ts";
import { knownListing } from "../../local/servers/servers.ts";
import { appendLog } from "../../local/state/log.ts";
import { terminalDialogue } from "../dialogue.ts";
import { type Outcome, withFindings } from "../outcome.ts";

interface Options {
  dryRun?: boolean;
  acceptTools?: boolean;
  timeout?: number;
}

export async function run(name: string, { dryRun, acceptTools, timeout }: Options): Promise<Outcome> {
  const server = requireServer(name);
  const obstacles = obstaclesTo(server);
  if (obstacles.length > 0) throw new FindingError(obstacles);
  const seen = await listInstalled(server, { timeout });
  if ("failure" in seen) throw new FindingError(seen.failure);
  if ("signIn" in seen) {
    const why = "Its tools cannot be seen until you have.";
    const fix = `Call one of its tools through \`hive-mcp serve\`, which signs you in, then run: ${commandLine("accept", name)}`;
    throw new FindingError(error("MCP_AUTH_MISSING", { what: `You have not signed in to ${quoted(name)}`, why, fix }));
  }

  const live = seen.listing;
  const known = knownListing(server);
  const atStart = await driftOf(server, known, live);
  const later = !atStart && known ? waitingChanges(server, known) : undefined;
  const offered = later?.listing ?? live;
  const drift = later ? await driftOf(server, known, offered) : atStart;
  const dialogue = terminalDialogue();
  const isShownFirst = drift && !dryRun && dialogue.confirm;
  if (isShownFirst) dialogue.say(formatDrift(drift));
  const accepted = !dryRun && (!drift || (await isAccepted(drift, { acceptTools }, dialogue)));
  if (accepted) {
    later?.accept();
    await recordListing(server, live);
    await recordHealth(server);
    if (drift) await moveLock(server);
    if (drift) appendLog({ event: "accept", server: name, bump: drift.bump });
  }

  const { bump = "none", changes = [], warnings = [] } = drift ?? {};
  const json = { name, accepted, bump, changes, warnings };
  if (!drift) return { json, text: () => `The tools of ${name} have not changed.` };
  const verdict = accepted
    ? `Accepted the ${counted(offered.tools.length, "tool")} of ${name}.`
    : "Nothing was accepted.";
  const text = () => [...(isShownFirst ? [] : [formatDrift(drift)]), verdict].join("\n");
  if (accepted || dryRun || dialogue.confirm) return { json, text, failed: !accepted && !dryRun };
  const why = "There is no terminal in which to ask you.";
  const fix = howToAccept(drift, ["accept", name]);
  return withFindings([error("SERVER_TOOLS_CHANGED", { what: driftFinding(name, drift).what, why, fix })], json, text);
}
