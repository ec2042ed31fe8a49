import { type PackageSpec, packageIdentity } from "../../ecosystems/package-spec.ts";
import { type Finding, usageError } from "../../findings/finding.ts";
import { formatFindings } from "../../findings/print.ts";
import type { IndexEntry } from "../../formats/types.ts";
import { type StoredIndex, unlistedIndex } from "../index/cache.ts";
import type { Dialogue } from "../install/dialogue.ts";
import { requireAllowed } from "../policy.ts";
import { isUnlisted } from "../servers/servers.ts";
import { readStore } from "../servers/store.ts";
import { entryOfPackage, lookalikeFindings, unlistedName, versionRunning } from "./listed.ts";
import { resolveUnlisted } from "./release.ts";
import { formatPackageSource } from "./source.ts";

/** What `install` puts in place for one of its words. */
export interface Target {
  index: StoredIndex;
  entry: IndexEntry;
  /** The release to pin. */
  version?: string;
  findings?: Finding[];
}

/** The entry that lists a package, or else an unlisted release of it. An installed one stays at its release. */
export async function targetOfPackage(
  index: StoredIndex,
  given: PackageSpec,
  choices: { as?: string; version?: string },
  { say }: Dialogue,
): Promise<Target> {
  if (given.version && choices.version)
    throw usageError("The version is given twice", "Write it after the package's name, and leave out --version.");
  const spec = { ...given, version: given.version ?? choices.version };
  const entry = entryOfPackage(index, spec);
  if (entry) {
    say(`${spec.name} is listed as ${entry.name}, so that entry is used.`);
    return { index, entry, version: spec.version && (await versionRunning(index, entry, spec.version)) };
  }

  requireAllowed({ label: formatPackageSource(spec) });
  const findings = lookalikeFindings(index, spec);
  // The user must see this before the package runs, and not only in the report at the end.
  if (findings.length > 0) say(formatFindings(findings));
  const name = choices.as ?? unlistedName(index, spec);
  const installed = installedRelease(name, spec);
  const release = installed ?? (await resolveUnlisted(name, spec));
  return { index: unlistedIndex(), entry: release, version: spec.version && release.version, findings };
}

function installedRelease(name: string, spec: PackageSpec): IndexEntry | undefined {
  const server = readStore().get(name);
  if (!server || !isUnlisted(server) || !server.release.package) return undefined;
  const pin = server.release.package;
  const isSame = packageIdentity(pin) === packageIdentity(spec) && (spec.version ?? pin.version) === pin.version;
  return isSame ? server.release : undefined;
}
