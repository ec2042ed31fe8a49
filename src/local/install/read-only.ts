import { everyTool } from "../../contract/variants.ts";
import { error, FindingError } from "../../findings/finding.ts";
import { listed, quoted, truncate } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import { allowedTools } from "../../selection/rules.ts";
import { ruledServer, rulesOf } from "../servers/tool-rules.ts";
import type { KnownListing } from "../state/installation.ts";
import { appendLog } from "../state/log.ts";
import type { Consent, Dialogue } from "./dialogue.ts";
import type { InstallJob } from "./install.ts";

/** Under `read_only`, a release that marks more tools gives the agent more, so the user is asked first. */
export async function confirmMoreReadOnly(job: InstallJob, live: KnownListing, consent: Consent, dialogue: Dialogue) {
  const { name, release, replaces, retry } = job;
  if (!replaces || !rulesOf(replaces)?.read_only) return;
  const before = ruledServer(replaces);
  const had = new Set(allowedTools(before).map((tool) => tool.name));
  const gained = allowedTools({ ...before, tools: everyTool(live), markedTools: release.tools })
    .map((tool) => tool.name)
    .filter((tool) => !had.has(tool));
  if (gained.length === 0) return;

  const what = `${quoted(name)} ${release.version} marks more tools as read-only: ${truncate(listed(gained), 1000)}`;
  if (consent.acceptTools || (await dialogue.confirm?.(`${what}. Give them to your agents?`, false)))
    return appendLog({ event: "confirm", server: name, question: "read_only", version: release.version });
  const why = `Its rule "read_only" would let them through, so it stays at ${replaces.version}.`;
  throw new FindingError(error("SERVER_NEEDS_CONSENT", { what, why, fix: commandLine(...retry, "--accept-tools") }));
}
