import { applyEdits, modify } from "jsonc-parser";
import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { lockText } from "../../ecosystems/lock.ts";
import { dateFlagOf, packageCommandOf } from "../../ecosystems/package-command.ts";
import { formatPackageSpec, type PackageSpec, parsePackageSpec } from "../../ecosystems/package-spec.ts";
import type { JsonPath } from "../../findings/finding.ts";
import { toJsonText } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import type { Contract, Lock, Manifest, PinnedPackage } from "../../formats/types.ts";
import { blocksOf } from "../../launch/blocks.ts";
import type { Entry } from "../../manifest/entry.node.ts";
import { diffReleases, type ReleaseDiff } from "../../manifest/release/diff.ts";
import { toolSummaries, withToolSummaries } from "../../probe/record.ts";
import { nextVersion } from "../decide/versions.ts";

export type Pin = Pick<PinnedPackage, "ecosystem" | "version" | "resolved_at"> & { digest?: string };

/** The spec with the new version. Undefined for a spec that names a tag, which stays as it is. */
function movedSpec(spec: PackageSpec, { version, digest }: Pin): string | undefined {
  if (ADAPTERS[spec.ecosystem].pinnedBy === "digest") return spec.digest && formatPackageSpec({ ...spec, digest });
  return /^\d/.test(spec.version ?? "") ? formatPackageSpec({ ...spec, version }) : undefined;
}

/** Each place where the manifest itself names a version or a date, with its new value. */
function pinEdits(manifest: Manifest, pin: Pin): [JsonPath, string | undefined][] {
  const installed = parsePackageSpec(pin.ecosystem, manifest.install?.[pin.ecosystem] ?? "");
  const inArguments = blocksOf(manifest).flatMap(([transport, block]) => {
    const command = packageCommandOf(block);
    if (!command) return [];
    const edit = (index: number, value: string | undefined): [JsonPath, string | undefined] => [
      [transport, "args", index],
      value && (/^--[\w-]+=/.exec(block.args?.[index] ?? "")?.[0] ?? "") + value,
    ];
    const date = dateFlagOf(command);
    return [
      edit(command.specIndex, movedSpec(command.spec, pin)),
      ...(date ? [edit(date.index, pin.resolved_at)] : []),
    ];
  });
  return [[["install", pin.ecosystem], installed && movedSpec(installed, pin)], ...inArguments];
}

const edited = (text: string, edits: [JsonPath, string | undefined][]): string =>
  edits.reduce((result, [at, value]) => (value ? applyEdits(result, modify(result, at, value, {})) : result), text);

/** The manifest's text with the release and the date moved, and its layout kept. */
export const withPin = ({ manifest, document }: Entry, pin: Pin): string =>
  edited(document.text, pinEdits(manifest, pin));

interface BumpedEntry extends ReleaseDiff {
  version: string;
  /** The files' new texts, by their paths from the registry's root. */
  files: Record<string, string>;
}

/** What a new contract and lock change in an entry, and the lowest version that the entry can then have. */
export function nextRelease(entry: Entry, contract: Contract, lock?: Lock): ReleaseDiff & { version: string } {
  const { manifest, contract: recorded = contract } = entry;
  const diff = diffReleases(
    { manifest, listing: recorded, package: recorded.package, lock: entry.lock },
    { manifest, listing: contract, package: contract.package, lock },
  );
  return { ...diff, version: nextVersion(manifest.version, diff.bump) };
}

/** An entry with a new contract, and the version that the difference demands. */
export function bumpedEntry(entry: Entry, contract: Contract, lock?: Lock): BumpedEntry {
  const { manifest, contract: recorded = contract } = entry;
  const { version, ...diff } = nextRelease(entry, contract, lock);
  const pinned = contract.package ? withPin(entry, contract.package) : entry.document.text;
  const tools = toolSummaries(manifest.tools, contract.tools, recorded.tools);
  return {
    ...diff,
    version,
    files: {
      [layout.manifest(manifest.name)]: withToolSummaries(edited(pinned, [[["version"], version]]), tools),
      [layout.contract(manifest.name)]: toJsonText(contract),
      ...(lock && { [layout.lock(manifest.name)]: lockText(lock) }),
    },
  };
}
