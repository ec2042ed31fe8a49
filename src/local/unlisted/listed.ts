import { entryNameOf } from "../../catalog/init/naming.ts";
import { type PackageSpec, packageIdentity } from "../../ecosystems/package-spec.ts";
import { error, type Finding, FindingError, warning } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import type { IndexEntry } from "../../formats/types.ts";
import { launchedPackage } from "../../launch/blocks.ts";
import { nativeEntry } from "../../launch/published.ts";
import { commandLine } from "../../launch/shell.ts";
import { glanceOf, isOneSlipApart, RESERVED_NAMES, toKebabCase } from "../../manifest/names.ts";
import type { StoredIndex } from "../index/cache.ts";
import { releasesOf } from "../index/release.ts";
import { indexFlag } from "../index-flag.ts";

const packageOf = (entry: IndexEntry) => entry.package ?? launchedPackage(nativeEntry(entry));

/** The entry that runs this package. A withdrawn one counts, so that naming its package does not get around that. */
export function entryOfPackage(index: StoredIndex, spec: PackageSpec): IndexEntry | undefined {
  const entries = Object.values(index.read().servers).filter((entry) => {
    const launched = packageOf(entry);
    return launched && packageIdentity(launched) === packageIdentity(spec);
  });
  return entries.find(({ deprecated, withdrawn }) => !deprecated && !withdrawn) ?? entries[0];
}

/** The latest release of an entry that runs this version of its package. Throws a `FindingError` if there is none. */
export async function versionRunning(index: StoredIndex, entry: IndexEntry, packageVersion: string): Promise<string> {
  const releases = [...(await releasesOf(index, entry.name)), entry];
  const release = releases.findLast((one) => one.package?.version === packageVersion);
  if (release) return release.version;
  const checked = [...new Set(releases.flatMap((one) => one.package?.version ?? []))].slice(-20);
  throw new FindingError(
    error("MCP_VERSION_CONFLICT", {
      what: `The package is listed as ${quoted(entry.name)}, and the registry has not checked its version ${packageVersion}`,
      why: checked.length > 0 ? `It has checked ${listed(checked)}.` : "It has recorded no version of it.",
      fix: commandLine("install", entry.name, ...indexFlag(index.address)),
    }),
  );
}

/** What to call a package. It never gets a listed name, since an agent that asks for that name means the listed server. */
export function unlistedName(index: StoredIndex, { name }: PackageSpec): string {
  const isFree = (one: string) =>
    !index.entry(one) && !index.packs().some((pack) => pack.name === one) && !RESERVED_NAMES.includes(one);
  const whole = toKebabCase(name.toLowerCase());
  return [entryNameOf(name), whole].find(isFree) ?? `${whole}-unlisted`;
}

/** Warns when a package could be taken for a listed server, by its own name or by that server's package. */
export function lookalikeFindings(index: StoredIndex, spec: PackageSpec): Finding[] {
  const isAlike = (a: string, b: string) => glanceOf(a) === glanceOf(b) || isOneSlipApart(a, b);
  const entry = Object.values(index.read().servers).find((one) => {
    const other = packageOf(one)?.name;
    if (isAlike(entryNameOf(spec.name), one.name)) return true;
    return (
      other &&
      (isAlike(toKebabCase(spec.name), toKebabCase(other)) || isAlike(entryNameOf(spec.name), entryNameOf(other)))
    );
  });
  if (!entry) return [];
  const runs = packageOf(entry)?.name;
  return [
    warning("SERVER_LOOKALIKE", {
      what: `${quoted(spec.name)} looks like the listed server ${quoted(entry.name)}, but is another package`,
      why: `${runs ? `The listed one runs ${runs}. ` : ""}Malware is often published under a name that looks familiar.`,
      fix: `If you meant the listed one: ${commandLine("install", entry.name, ...indexFlag(index.address))}`,
    }),
  ];
}
