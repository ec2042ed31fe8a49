import compareVersions from "semver/functions/compare.js";
import validVersion from "semver/functions/valid.js";
import { diffTools, type ToolDiff } from "../../contract/diff.ts";
import { formatDiff } from "../../contract/diff-text.ts";
import { error, FindingError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { IndexEntry } from "../../formats/types.ts";
import { commandLine } from "../../launch/shell.ts";
import type { StoredIndex } from "../index/cache.ts";
import { indexFlag } from "../index-flag.ts";
import { withoutSecrets } from "../servers/secrets.ts";
import { knownListing, type RegistryServer } from "../servers/servers.ts";
import { appendLog } from "../state/log.ts";
import type { Consent, Dialogue } from "./dialogue.ts";
import { type InstallJob, type InstallResult, installRelease } from "./install.ts";
import { transportFor } from "./plan.ts";

export interface Update {
  index: StoredIndex;
  server: RegistryServer;
  installed: IndexEntry;
  latest: IndexEntry;
}

/** A contract that is recorded after the merge pins an entry without raising its version. An older index moves nothing back. */
export function isNewer({ installed, latest }: Update): boolean {
  const recorded = (entry: IndexEntry) => JSON.stringify([entry.package, entry.tools_digest]);
  if (latest.version === installed.version) return recorded(latest) !== recorded(installed);
  const isComparable = validVersion(latest.version) && validVersion(installed.version);
  return !isComparable || compareVersions(latest.version, installed.version) > 0;
}

export const wayBack = ({ index, installed }: Update): string =>
  commandLine("install", installed.name, "--version", installed.version, ...indexFlag(index.address));

async function confirmBreaking(update: Update, retry: string[], consent: Consent, dialogue: Dialogue): Promise<void> {
  const { name, version } = update.latest;
  if (consent.allowBreaking || (await dialogue.confirm?.(`Update ${name} all the same?`, false)))
    return appendLog({ event: "confirm", server: name, question: "breaking", version });
  const hold = update.server.hiveFollowsIndex ? ` Hive follows the index; to hold it too: ${wayBack(update)}` : "";
  throw new FindingError(
    error("MCP_VERSION_CONFLICT", {
      what: `${quoted(name)} ${version} has breaking changes`,
      why: `A call or a set-up that works today can fail, so it stays at ${update.installed.version}.${hold}`,
      fix: commandLine(...retry, "--allow-breaking"),
    }),
  );
}

/** Stops at a breaking change, whether the preview shows it or only the started server does. */
export async function applyUpdate(
  update: Update,
  { preview, ...more }: { preview: ToolDiff } & Pick<InstallJob, "settings" | "timeout">,
  consent: Consent,
  dialogue: Dialogue,
): Promise<InstallResult> {
  const { index, server, latest } = update;
  const retry = ["update", server.name, ...(server.pinned ? ["--unpin"] : [])];
  if (preview.bump === "major") await confirmBreaking(update, retry, consent, dialogue);
  const known = knownListing(server);
  const job: InstallJob = {
    ...more,
    name: server.name,
    index,
    release: latest,
    transport: transportFor(latest, undefined, server.transport),
    roles: server.roles,
    pinned: false,
    replaces: server,
    retry: [...retry, ...(preview.bump === "major" ? ["--allow-breaking"] : [])],
    async beforeCommit(live) {
      const actual = known && withoutSecrets(server, diffTools(known, live));
      const shown = new Set(preview.changes.map((change) => JSON.stringify(change)));
      if (!actual || actual.changes.every((change) => shown.has(JSON.stringify(change)))) return;
      dialogue.say(`Started with your settings, ${server.name} ${latest.version} changes this:\n${formatDiff(actual)}`);
      if (actual.bump === "major" && preview.bump !== "major") await confirmBreaking(update, retry, consent, dialogue);
    },
  };
  return installRelease(job, consent, dialogue);
}
