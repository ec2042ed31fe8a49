import type { Contract, IndexEntry, Lock, Manifest, Taxonomy } from "../../formats/types.ts";

/** The files of one entry. */
export interface EntryFiles {
  manifest: Manifest;
  contract?: Contract;
  lock?: Lock;
}

/** Another registry, as `registry pull` reads it. */
export interface UpstreamSource {
  /** Its address, with no secret in it. */
  shownAddress: string;
  names(): string[];
  entry(name: string): IndexEntry | undefined;
  /** Throws a `FindingError` unless the files are those that the index entry was built from. */
  files(entry: IndexEntry): Promise<EntryFiles>;
  /** Undefined when it is not published. */
  taxonomy(): Promise<Taxonomy | undefined>;
}

/** `address` is a URL, or a path from the registry's root. Throws a `FindingError` when the index cannot be read now. */
export type OpenUpstream = (address: string, root: string) => Promise<UpstreamSource>;
