// Hive and the clients run a copy of the package that npx keeps, one for each release. A server may save data there too.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { NODE_ADAPTERS } from "../../ecosystems/adapters.node.ts";
import type { RunnerCopy } from "../../ecosystems/node-adapter.ts";
import { type Finding, messageOf, warning } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import type { RegistryServer } from "../servers/servers.ts";
import { copyPath, dataChangedSince } from "./saved-files.ts";

const runnerCopyOf = ({ release: { package: pin, probe } }: RegistryServer) =>
  pin && NODE_ADAPTERS[pin.ecosystem].runnerCopy?.(pin, probe?.install_scripts);

const savedIn = ({ folder, lastInstalledFile }: RunnerCopy): string[] =>
  existsSync(lastInstalledFile) ? dataChangedSince(folder, lastInstalledFile) : [];

const notCopied = (what: string, from: RunnerCopy, to: RunnerCopy): Finding =>
  warning("SERVER_FILES_NOT_COPIED", {
    what,
    why: `Hive or your client now runs the new release, from ${to.folder}.`,
    fix: `Copy the files that you need from ${from.folder}.`,
  });

/** Copies what the old release has saved in the runner's cache to the new one's place there. The originals stay. */
export async function copyRunnerFiles(old: RegistryServer, next: RegistryServer): Promise<Finding[]> {
  const [before, after] = [old.release.package, next.release.package];
  // Another package must not get this one's data, and the same pin has the same folder.
  if (
    before?.name !== after?.name ||
    (before?.version === after?.version && before?.resolved_at === after?.resolved_at)
  )
    return [];
  const [from, to] = await Promise.all([runnerCopyOf(old), runnerCopyOf(next)]);
  const saved = from ? savedIn(from) : [];
  if (!from || !to || saved.length === 0) return [];
  try {
    await to.fetch();
    // Hive follows the index, so the new release may already have run.
    const taken = new Set(savedIn(to));
    for (const path of saved.filter((one) => !taken.has(one)))
      copyPath(join(from.folder, path), join(to.folder, path), { preserveTimestamps: false });
    const left = saved.filter((path) => taken.has(path));
    if (left.length === 0) return [];
    return [notCopied(`Both releases of ${quoted(next.name)} have saved ${listed(left.slice(0, 5))}`, from, to)];
  } catch (cause) {
    return [notCopied(`The files that ${quoted(next.name)} has saved were not copied: ${messageOf(cause)}`, from, to)];
  }
}
