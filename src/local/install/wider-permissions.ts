import { error, FindingError } from "../../findings/finding.ts";
import { oneLine, quoted } from "../../findings/text.ts";
import { nativeEntry } from "../../launch/published.ts";
import { commandLine } from "../../launch/shell.ts";
import { permissionChanges, widensPermissions } from "../../manifest/release/permissions.ts";
import { appendLog } from "../state/log.ts";
import type { Consent, Dialogue } from "./dialogue.ts";
import type { InstallJob } from "./install.ts";

/** Any release that replaces another, older or newer, and can reach more than it needs a yes of its own. */
export async function confirmWiderPermissions(
  { name, release, replaces, retry }: Pick<InstallJob, "name" | "release" | "replaces" | "retry">,
  consent: Consent,
  dialogue: Dialogue,
): Promise<void> {
  if (!replaces) return;
  const changes = permissionChanges(nativeEntry(replaces.release), nativeEntry(release)).filter(widensPermissions);
  if (changes.length === 0) return;
  const list = oneLine(changes.map(({ text }) => text).join("; "));
  const what = `${quoted(name)} ${release.version} has wider permissions: ${list}`;
  if (consent.acceptSensitive || (await dialogue.confirm?.(`${what}. Allow that?`, false)))
    return appendLog({ event: "confirm", server: name, question: "permissions", version: release.version });
  const why = `You agreed to less, so it stays at ${replaces.version}.`;
  throw new FindingError(
    error("SERVER_NEEDS_CONSENT", { what, why, fix: commandLine(...retry, "--accept-sensitive") }),
  );
}
