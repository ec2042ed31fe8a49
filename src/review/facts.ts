import type { Finding } from "../findings/finding.ts";
import type { JsonDocument } from "../formats/json-document.ts";
import type { RegistrySettings } from "../formats/settings.ts";
import type {
  Advisory,
  Contract,
  Health,
  Lock,
  MaintainerAccount,
  Manifest,
  Ownership,
  Taxonomy,
} from "../formats/types.ts";
import type { Change } from "./change.ts";

/** An entry on one side of a change. */
export interface EntryState {
  manifest: Manifest;
  contract?: Contract;
  lock?: Lock;
}

/** What the package's registry and OSV say. No code of the entry runs for it. */
export interface PackageEvidence {
  findings: Finding[];
  /** Why the package's registry gave no answer, if it gave none. */
  outage?: string;
  ownership?: Ownership;
  /** Absent when OSV could not be asked. */
  advisories?: Advisory[];
}

/** What came of starting the server. */
export interface ProbeEvidence {
  health: Health;
  /** What it listed. */
  seen?: Contract;
  /** The tree that the gate resolved and installed. */
  lock?: Lock;
  findings: Finding[];
  /** Those of the installed tree. Absent when OSV could not be asked. */
  advisories?: Advisory[];
}

export interface EntryFacts {
  name: string;
  wasListed: boolean;
  isListed: boolean;
  /** On the base branch. Absent for a new entry, or one that did not fit the schema. */
  before?: EntryState;
  /** What the history on the base branch records of its maintainer. */
  maintainerAccount?: MaintainerAccount;
  /** Absent for a removed entry, or one that does not fit the schema. */
  after?: EntryState & { document: JsonDocument };
  /** What validation found in its folder. */
  findings: Finding[];
  package?: PackageEvidence;
  observation?: ProbeEvidence;
}

/** An entry that can be judged by its content. */
export type ReadableEntry = EntryFacts & Required<Pick<EntryFacts, "after">>;

export const isReadable = (entry: EntryFacts): entry is ReadableEntry => entry.after !== undefined;

/** All that a verdict depends on. */
export interface Facts {
  change: Change;
  /** The base branch's, since a change must not grant itself anything. */
  settings: RegistrySettings;
  taxonomy?: Taxonomy;
  entries: EntryFacts[];
  /** Those that belong to no changed entry. */
  findings: Finding[];
}

/** A rule's findings are placed in the entry's manifest, unless they name a file. */
export type EntryRule = (entry: ReadableEntry, facts: Facts) => Finding[];
