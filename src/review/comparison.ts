import { canonicalJson } from "../contract/canonical.ts";
import { diffTools } from "../contract/diff.ts";
import { digestOf } from "../contract/digest.node.ts";
import { packageIdentity } from "../ecosystems/package-spec.ts";
import { hasErrors } from "../findings/finding.ts";
import type { Contract, Credential, Manifest, Probe, ToolChange } from "../formats/types.ts";
import { blocksOf, launchedPackage } from "../launch/blocks.ts";
import { isRequired } from "../launch/credentials.ts";
import type { EntryState, ReadableEntry } from "./facts.ts";

export const differ = (a: unknown, b: unknown): boolean => canonicalJson(a) !== canonicalJson(b);

const toolNames = ({ tools }: Manifest | Contract): string[] => tools.map(({ name }) => name).sort();

/** Whatever decides which code starts, and with what. Wording is left out. */
export function launchOf(manifest: Manifest): unknown {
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

/** Names all that a probe's result depends on, so that it is never taken for another state of the entry. */
export function probeSubject({ manifest, contract }: EntryState): string {
  const subject = [launchOf(manifest), toolNames(manifest), contract && { ...contract, $schema: undefined }];
  return digestOf(subject);
}

/** A withdrawn entry is never started, and nor is one that validation refuses. */
export function needsProbe({ before, after, findings }: ReadableEntry): boolean {
  if (after.manifest.withdrawn || hasErrors(findings)) return false;
  return !before || !!before.manifest.withdrawn || probeSubject(before) !== probeSubject(after);
}

export function packageOf(manifest: Manifest): string | undefined {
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

/** By the contracts, or by the manifests' tool names where either is missing. */
function listedChanges(entry: ReadableEntry): ToolChange[] {
  const { before, after } = entry;
  const listing = listingAfter(entry);
  if (before?.contract && listing) return diffTools(before.contract, listing).changes;
  const current = listing ?? after.manifest;
  const { changes } = diffTools(before?.contract ?? before?.manifest ?? { tools: [] }, current);
  // A new entry's instructions are new wording too.
  return before ? changes.filter(({ kind }) => kind !== "changed") : changes;
}

/** The index publishes the manifest's wording of a tool, so a change to that is shown too, once. */
export function toolChanges(entry: ReadableEntry): ToolChange[] {
  const listed = listedChanges(entry);
  const reworded = (entry.before ? diffTools(entry.before.manifest, entry.after.manifest).changes : [])
    .filter(({ kind }) => kind === "changed")
    .filter(({ tool, after = "" }) => !listed.some((change) => change.tool === tool && change.after?.includes(after)))
    .map((change): ToolChange => ({ ...change, bump: "patch", text: `${change.text} in the manifest` }));
  return [...listed, ...reworded];
}

/** Those that were not asked for before, or were optional and no longer are. */
export function newCredentials({ before, after }: ReadableEntry): Credential[] {
  return (after.manifest.credentials ?? []).filter((credential) => {
    const old = before?.manifest.credentials?.find(({ env_var }) => env_var === credential.env_var);
    return !old || (isRequired(credential) && !isRequired(old));
  });
}
