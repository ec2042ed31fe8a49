import { diffNames, diffTools, type ToolDiff } from "../../contract/diff.ts";
import { formatDiff } from "../../contract/diff-text.ts";
import { toolsDigest } from "../../contract/digest.node.ts";
import { type Finding, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import { storedIndex } from "../index/cache.ts";
import { contractOf } from "../index/release.ts";
import { withoutSecrets } from "../servers/secrets.ts";
import type { InstalledServer } from "../servers/servers.ts";
import type { KnownListing } from "../state/installation.ts";

const UNSEEN_CHANGE: ToolDiff = {
  bump: "patch",
  changes: [{ tool: "", kind: "changed", bump: "patch", text: "a description or a schema is not the recorded one" }],
};

/** How a live list differs from the accepted one, or from the contract if none is. Undefined when it does not, or neither exists. */
export async function driftOf(
  server: InstalledServer,
  accepted: KnownListing | undefined,
  live: KnownListing,
): Promise<ToolDiff | undefined> {
  if (server.kind !== "registry") return undefined;
  const { index, release: entry } = server;
  const digest = accepted ? toolsDigest(accepted) : entry.tools_digest;
  if (!digest || digest === toolsDigest(live)) return undefined;
  const stored = storedIndex(index);
  const expected = accepted ?? (stored && (await contractOf(stored, entry)));
  const diff = expected ? diffTools(expected, live) : diffNames(entry, live);
  if (diff.bump !== "none") return withoutSecrets(server, diff);
  return expected ? undefined : UNSEEN_CHANGE;
}

export const toolsChanged = (name: string, diff: ToolDiff): Finding =>
  warning("SERVER_TOOLS_CHANGED", {
    what: `${quoted(name)} lists other tools than those that were recorded`,
    why: "The hub withholds the changed and new ones until you accept them.",
    detail: formatDiff(diff),
    fix: commandLine("accept", name),
  });
