import { diffTools, type ToolDiff } from "../../contract/diff.ts";
import { formatDiff } from "../../contract/diff-text.ts";
import { error, type Finding, FindingError, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { IndexEntry } from "../../formats/types.ts";
import { nativeEntry } from "../../launch/published.ts";
import { commandLine } from "../../launch/shell.ts";
import type { StoredIndex } from "../index/cache.ts";
import { indexFlag } from "../index-flag.ts";
import { withoutSecrets } from "../servers/secrets.ts";
import { knownListing, type RegistryServer, recipientOf } from "../servers/servers.ts";
import { appendLog } from "../state/log.ts";
import type { Consent, Dialogue } from "./dialogue.ts";
import { type InstallJob, type InstallResult, installRelease } from "./install.ts";
import { sourceOf, transportFor } from "./plan.ts";
import { confirmMoreReadOnly } from "./read-only.ts";

export interface Update {
  index: StoredIndex;
  server: RegistryServer;
  installed: IndexEntry;
  latest: IndexEntry;
}

/** The command that moves this instance to a release. */
function installCommand({ index, server }: Update, release: IndexEntry): string {
  const name = sourceOf(index.address, release);
  const target = server.project
    ? [server.name, "--project"]
    : [name, ...(server.name === name ? [] : ["--as", server.name])];
  return commandLine(
    "install",
    ...target,
    "--version",
    release.version,
    ...(server.project ? [] : indexFlag(index.address)),
  );
}

/** Says why a later version is not installed: the registry has not recorded what it runs. */
export const unrecordedFinding = (update: Update): Finding =>
  warning("MCP_VERSION_CONFLICT", {
    what: `The registry has not yet checked ${quoted(update.latest.name)} ${update.latest.version} as it did ${update.installed.version}`,
    why: "The new release has no contract or no lock, so it could run code that nobody has seen.",
    fix: `Update again later. To install it anyway: ${installCommand(update, update.latest)}`,
  });

export const wayBack = (update: Update): string => installCommand(update, update.installed);

/** A new required credential is shown as breaking. The update asks for its value, and after that nothing breaks. */
export const needsAllowBreaking = ({ changes = [] }: Partial<ToolDiff>): boolean =>
  changes.some(({ bump, subject }) => bump === "major" && subject !== "credential");

async function confirmBreaking(update: Update, retry: string[], consent: Consent, dialogue: Dialogue): Promise<void> {
  const { name, version } = update.latest;
  if (consent.allowBreaking || (await dialogue.confirm?.(`Update ${name} anyway?`, false)))
    return appendLog({ event: "confirm", server: name, question: "breaking", version });
  const hold = update.server.hiveFollowsIndex
    ? ` Hive follows the index. To keep Hive at this version too: ${wayBack(update)}`
    : "";
  throw new FindingError(
    error("MCP_VERSION_CONFLICT", {
      what: `${quoted(name)} ${version} has breaking changes`,
      why: `A call or a set-up that works today can fail, so it stays at ${update.installed.version}.${hold}`,
      fix: commandLine(...retry, "--allow-breaking"),
    }),
  );
}

/** The user's values were given to one package or one site. A release that hands them to another needs a yes of its own. */
async function confirmNewRecipient(job: InstallJob, preview: ToolDiff, consent: Consent, dialogue: Dialogue) {
  const { name, release, replaces, transport, retry } = job;
  if (!replaces) return;
  const [before, after] = [
    recipientOf(replaces.manifest, replaces.transport),
    recipientOf(nativeEntry(release), transport),
  ];
  // A new variable and wider permissions have questions of their own, when the release is installed.
  const other = preview.changes.find(
    ({ needs_consent, subject }) => needs_consent && subject !== "credential" && subject !== "permission",
  );
  const change = other?.text ?? (before !== after && `it moves from ${quoted(before)} to ${quoted(after)}`);
  if (!change) return;
  const what = `In ${quoted(name)} ${release.version}, ${change}`;
  if (consent.acceptSensitive || (await dialogue.confirm?.(`${what}. Update it anyway?`, false)))
    return appendLog({ event: "confirm", server: name, question: "recipient", version: release.version });
  const why = `That would get your settings and secrets, so it stays at ${replaces.version}.`;
  throw new FindingError(
    error("SERVER_NEEDS_CONSENT", { what, why, fix: commandLine(...retry, "--accept-sensitive") }),
  );
}

interface UpdateOptions extends Pick<InstallJob, "settings" | "timeout"> {
  preview: ToolDiff;
  /** Gets the changes to the tools, when the started server has some that the preview did not show. */
  onToolsSeen?(diff: ToolDiff): void;
}

/** Stops at a breaking change, whether the preview shows it or only the started server does. */
export async function applyUpdate(
  update: Update,
  { preview, onToolsSeen, ...more }: UpdateOptions,
  consent: Consent,
  dialogue: Dialogue,
): Promise<InstallResult> {
  const { index, server, latest } = update;
  const retry = ["update", server.name, ...(server.pinned ? ["--unpin"] : [])];
  const isBreaking = needsAllowBreaking(preview);
  if (isBreaking) await confirmBreaking(update, retry, consent, dialogue);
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
    retry: [...retry, ...(isBreaking ? ["--allow-breaking"] : [])],
    async beforeCommit(live) {
      await confirmMoreReadOnly(job, live, consent, dialogue);
      const actual = known && withoutSecrets(server, diffTools(known, live));
      const shown = new Set(preview.changes.map((change) => JSON.stringify(change)));
      if (!actual || actual.changes.every((change) => shown.has(JSON.stringify(change)))) return;
      onToolsSeen?.(actual);
      dialogue.say(`Started with your settings, ${server.name} ${latest.version} changes this:\n${formatDiff(actual)}`);
      if (actual.bump === "major" && !isBreaking) await confirmBreaking(update, retry, consent, dialogue);
    },
  };
  await confirmNewRecipient(job, preview, consent, dialogue);
  return installRelease(job, consent, dialogue);
}
