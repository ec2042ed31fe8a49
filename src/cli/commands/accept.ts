import { formatDiff } from "../../contract/diff-text.ts";
import { error, FindingError } from "../../findings/finding.ts";
import { counted, quoted } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import { hiddenInstructions } from "../../local/install/agree.ts";
import { driftOf } from "../../local/running/drift.ts";
import { obstaclesTo } from "../../local/running/health.ts";
import { waitingLaterTools } from "../../local/running/later-tools.ts";
import { visit } from "../../local/running/visit.ts";
import { requireServer } from "../../local/servers/find.ts";
import { recordHealth, recordListing } from "../../local/servers/record.ts";
import { knownListing } from "../../local/servers/servers.ts";
import { appendLog } from "../../local/state/log.ts";
import { terminalDialogue } from "../dialogue.ts";
import type { Outcome } from "../outcome.ts";

interface Options {
  dryRun?: boolean;
  yes?: boolean;
  timeout?: number;
}

export async function run(name: string, { dryRun, yes, timeout }: Options): Promise<Outcome> {
  const server = requireServer(name);
  const obstacles = obstaclesTo(server);
  if (obstacles.length > 0) throw new FindingError(obstacles);
  const seen = await visit(server, { timeout });
  if ("failure" in seen) throw new FindingError(seen.failure);
  if ("signIn" in seen) {
    const why = "Its tools cannot be seen until you have.";
    const fix = `Call one of its tools through \`hive-mcp serve\`, which signs you in, then run: ${commandLine("accept", name)}`;
    throw new FindingError(error("MCP_AUTH_MISSING", { what: `You have not signed in to ${quoted(name)}`, why, fix }));
  }

  const live = seen.listing;
  const known = knownListing(server);
  const atStart = await driftOf(server, known, live);
  const later = !atStart && known ? waitingLaterTools(server, known) : undefined;
  const offered = later?.listing ?? live;
  const diff = later ? await driftOf(server, known, offered) : atStart;
  const alarms = diff ? hiddenInstructions({ server, live: offered, diff }) : [];
  const report = diff ? [formatDiff(diff), ...alarms.map((alarm) => `Warning: ${alarm}`)] : [];
  const { say, confirm } = terminalDialogue();
  const asks = diff && !dryRun && !yes && confirm;
  if (asks) say(report.join("\n"));
  const accepted = !dryRun && (!asks || (await confirm("Accept these tools?", false)));
  if (accepted) {
    later?.accept();
    await recordListing(server, live);
    await recordHealth(server);
    if (diff) appendLog({ event: "accept", server: name, bump: diff.bump });
  }
  const verdict = accepted
    ? `Accepted the ${counted(offered.tools.length, "tool")} of ${name}.`
    : "Nothing was accepted.";
  return {
    json: { name, accepted, bump: "none", changes: [], ...diff, warnings: alarms },
    text: () => (diff ? [...(asks ? [] : report), verdict].join("\n") : `The tools of ${name} have not changed.`),
    failed: !accepted && !dryRun,
  };
}
