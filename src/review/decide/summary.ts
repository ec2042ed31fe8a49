import { ownsRepository } from "../../ecosystems/ownership.ts";
import type { Advisory, Credential, Health, Ownership, ToolChange, TreeChange } from "../../formats/types.ts";
import { blocksOf } from "../../launch/blocks.ts";
import { declaredValues } from "../../launch/credentials.ts";
import { pinManifest } from "../../launch/pin.ts";
import { type Reach, reachOf } from "../../launch/reach.ts";
import { openLaunch } from "../../launch/resolve.ts";
import { describeLaunch, shellLine } from "../../launch/shell.ts";
import { entryDiff, listingAfter } from "../comparison.ts";
import type { ReadableEntry } from "../facts.ts";
import { advisoriesOf } from "./evidence.ts";

/** What a maintainer is shown of one entry. An absent field is something that was not found out. */
export interface EntrySummary {
  name: string;
  version: { before?: string; after: string };
  /** One line for each transport, the default first. */
  launches: string[];
  health?: Health;
  /** What it declares, and what this check observed. */
  reach?: Reach;
  /** How many examples passed in this check. */
  examples_passed?: number;
  changes: ToolChange[];
  /** What changes in the dependency tree, when both sides have a lock. */
  tree?: TreeChange[];
  tokens: { before?: number; after?: number };
  new_credentials: Credential[];
  /** Null when they could not be looked up. */
  advisories?: Advisory[] | null;
  ownership?: Partial<Ownership> & { repository: string; author_owns_repository?: boolean };
}

/** The entry's own launches, pinned, with a placeholder for each of the user's values. */
function launchesOf(entry: ReadableEntry): string[] {
  if (entry.after.manifest.withdrawn) return [];
  const manifest = pinManifest(entry.after.manifest, listingAfter(entry)?.package);

  const isDefault = (transport: string) => Number(transport === manifest.transport.default);
  return blocksOf(manifest)
    .filter(([transport, { command, url }]) => command || (url && transport !== "stdio"))
    .sort(([a], [b]) => isDefault(b) - isDefault(a))
    .map(([transport]) => {
      const launch = openLaunch(manifest, transport, declaredValues(manifest, {}));
      const variables = Object.entries(launch.process?.env ?? {}).filter(([name, value]) => value !== `{${name}}`);
      const headers = Object.entries("headers" in launch ? launch.headers : {});
      return [
        ...variables.map(([name, value]) => `${name}=${shellLine([value])}`),
        describeLaunch(launch),
        ...headers.map(([name, value]) => `[${name}: ${value}]`),
      ].join(" ");
    });
}

/** An empty list is shown only when OSV answered for the whole tree, and not just for the package. */
function shownAdvisories(entry: ReadableEntry): Advisory[] | null {
  const known = advisoriesOf(entry) ?? [];
  return known.length > 0 || entry.observation?.advisories ? known : null;
}

/** Those that are new or now required. All of a new entry's are new. */
function newCredentials({ before, after }: ReadableEntry, changes: ToolChange[]): Credential[] {
  const isNew = (credential: Credential) =>
    changes.some(
      ({ subject, name, kind, bump }) =>
        subject === "credential" && name === credential.env_var && (kind === "added" || bump === "major"),
    );
  return (after.manifest.credentials ?? []).filter((credential) => !before || isNew(credential));
}

export function summarize(entry: ReadableEntry, author: string | undefined): EntrySummary {
  const { name, before, after, observation, package: published } = entry;
  const { repository, version } = after.manifest;
  // A refused manifest may hold a secret in any of its values.
  const hasSecret = entry.findings.some(({ code }) => code.startsWith("MANIFEST_SECRET"));
  const { changes, tree } = entryDiff(entry);
  return {
    name,
    version: { before: before?.manifest.version, after: version },
    launches: hasSecret ? [] : launchesOf(entry),
    health: observation?.health,
    reach:
      hasSecret || after.manifest.withdrawn
        ? undefined
        : reachOf({ ...after.manifest, observed: observation?.seen?.observed }),
    examples_passed: observation?.seen?.examples?.length,
    changes: hasSecret ? [] : changes,
    tree,
    tokens: { before: before?.contract?.tokens.total, after: listingAfter(entry)?.tokens.total },
    new_credentials: hasSecret ? [] : newCredentials(entry, changes),
    ...(published && { advisories: shownAdvisories(entry) }),
    ...((published || observation) && {
      ownership: {
        ...published?.ownership,
        repository,
        ...(author && { author_owns_repository: ownsRepository(author, repository) }),
      },
    }),
  };
}
