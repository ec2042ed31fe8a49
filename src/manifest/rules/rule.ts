import type { Finding } from "../../findings/finding.ts";
import type { Manifest, Taxonomy } from "../../formats/types.ts";

export type ListedNames = Iterable<string> & { has(name: string): boolean };

/** What a rule may know beside the manifest. A rule is skipped when something that it needs is absent. */
export interface RuleContext {
  now: Date;
  taxonomy?: Taxonomy;
  /** The names of the listed servers. */
  names?: ListedNames;
  /** The entry's folder under `registry/servers/`. */
  folderName?: string;
  /** Hosts that may be reached without TLS. */
  privateHosts?: readonly string[];
}

export type Rule = (manifest: Manifest, context: RuleContext) => Finding[];
