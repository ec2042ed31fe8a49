import { canonicalJson } from "../contract/canonical.ts";
import { diffTools } from "../contract/diff.ts";
import { diffListings } from "../contract/diff-listing.ts";
import { digestOf } from "../contract/digest.node.ts";
import { packageIdentity } from "../ecosystems/package-spec.ts";
import { hasErrors } from "../findings/finding.ts";
import type { Contract, Lock, Manifest, Probe, ToolChange } from "../formats/types.ts";
import { blocksOf, launchedPackage } from "../launch/blocks.ts";
import { isRequired } from "../launch/credentials.ts";
import { diffReleases, inOrderOfImpact, type ReleaseDiff } from "../manifest/release/diff.ts";
import type { EntryState, ReadableEntry } from "./facts.ts";

export const differ = (a: unknown, b: unknown): boolean => canonicalJson(a) !== canonicalJson(b);

const toolNames = ({ tools }: Manifest | Contract): string[] => tools.map(({ name }) => name).sort();

/** The parts of a manifest that decide which code starts, and with what values. Descriptions are left out. */
export function launchSettingsOf(manifest: Manifest): unknown {
  const { transport, auth, probe = {}, credentials = [] } = manifest;
  return {
    transport: transport.default,
    blocks: blocksOf(manifest),
    package: launchedPackage(manifest),
    auth,
    probe,
    credentials: credentials.map((credential) => {
      const { env_var, default: preset, example, kind } = credential;
      return { env_var, preset, example, kind, isRequired: isRequired(credential) };
    }),
  };
}

/**
 * A digest of everything that a probe's result depends on, so that a result is never used for another version of the
 * entry.
 */
export function probeSubject({ manifest, contract }: EntryState): string {
  const subject = [launchSettingsOf(manifest), toolNames(manifest), contract && { ...contract, $schema: undefined }];
  const { permissions, examples } = manifest;
  return digestOf([...subject, { permissions, examples }]);
}

/** The contract as it is before it has a lock. A probe of it resolves the tree from the version and the date. */
export const withoutTreeDigest = (contract: Contract): Contract =>
  contract.package ? { ...contract, package: { ...contract.package, tree_digest: undefined } } : contract;

/** The base branch's lock was resolved when it was merged. It stays right even if its date gives another tree today. */
export function keepsCheckedLock({ before, after }: ReadableEntry): boolean {
  if (!before?.lock || before.manifest.withdrawn) return false;
  const pinOf = ({ manifest, contract }: EntryState) => [launchedPackage(manifest), contract?.package];
  return !differ(pinOf(before), pinOf(after));
}

/** A withdrawn entry is never started, and nor is one that validation refuses. */
export function needsProbe({ before, after, findings }: ReadableEntry): boolean {
  if (after.manifest.withdrawn || hasErrors(findings)) return false;
  return !before || !!before.manifest.withdrawn || probeSubject(before) !== probeSubject(after);
}

function packageOf(manifest: Manifest): string | undefined {
  const spec = launchedPackage(manifest);
  return spec && packageIdentity(spec);
}

/** The permissions that a maintainer has approved: those on the base branch, for the same package, and still asked for. */
export function grantedPermissions({ before, after }: ReadableEntry): Probe {
  if (!before || packageOf(before.manifest) !== packageOf(after.manifest)) return {};
  const { probe: granted = {} } = before.manifest;
  return Object.fromEntries(
    Object.entries(after.manifest.probe ?? {}).filter(
      ([permission, asked]) => asked && Number(asked) <= Number(granted[permission as keyof Probe] ?? 0),
    ),
  );
}

export function ungrantedPermissions(entry: ReadableEntry): string[] {
  const granted = grantedPermissions(entry);
  return Object.entries(entry.after.manifest.probe ?? {}).flatMap(([permission, asked]) =>
    asked && !(permission in granted) ? permission : [],
  );
}

/** The tools that would be published: a contract that is missing is recorded after the merge. */
export const listingAfter = ({ after, observation }: ReadableEntry): Contract | undefined =>
  after.contract ?? observation?.seen;

/** The tree that would be published: a lock that is missing is recorded after the merge. */
const lockAfter = ({ after, observation }: ReadableEntry): Lock | undefined => after.lock ?? observation?.lock;

/** The index publishes the manifest's wording of a tool, so a change to that is shown too, once. */
function rewordedInManifest(before: Manifest, after: Manifest, shown: ToolChange[]): ToolChange[] {
  return diffTools(before, after)
    .changes.filter(({ kind }) => kind === "changed")
    .filter(({ tool, after = "" }) => !shown.some((change) => change.tool === tool && change.after?.includes(after)))
    .map((change) => ({ ...change, bump: "patch", text: `${change.text} in the manifest` }));
}

/** What a change does to an entry. For a new entry, all that it lists is new. */
export function entryDiff(entry: ReadableEntry): ReleaseDiff {
  const { before, after } = entry;
  const listing = listingAfter(entry);
  if (!before) return diffListings({ tools: [] }, listing ?? after.manifest);
  const diff = diffReleases(
    { ...before, listing: before.contract, package: before.contract?.package },
    { manifest: after.manifest, listing, package: listing?.package, lock: lockAfter(entry) },
  );
  const reworded = rewordedInManifest(before.manifest, after.manifest, diff.changes);
  return { ...diff, ...inOrderOfImpact([...diff.changes, ...reworded]) };
}
