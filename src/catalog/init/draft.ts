import type { Finding } from "../../findings/finding.ts";
import type { Credential, Manifest, Transport } from "../../formats/types.ts";
import type { Block } from "../../launch/blocks.ts";

/** What a manifest says beside its launch and its tools. */
export interface Details {
  name?: string;
  displayName?: string;
  description?: string;
  author?: string;
  /** A GitHub login or an e-mail address. */
  maintainer?: string;
  repository?: string;
  license?: string;
  docsUrl?: string;
  categories?: string[];
  tags?: string[];
}

/** A server as its source describes it, before it has been started. */
export interface Draft {
  transport: Transport;
  block: Block;
  install?: Manifest["install"];
  /** The address of the registry that the source says the package is in. */
  packageRegistry?: string;
  prerequisites?: string[];
  permissions?: Manifest["permissions"];
  auth?: Manifest["auth"];
  deprecated?: boolean;
  credentials: Credential[];
  /** Real values that were in the source. They are used for this run, and never recorded. */
  values?: Record<string, string>;
  details: Details;
  keywords?: string[];
  /** What to do when the command exits or hangs, if the usual advice does not suit this source. */
  startAdvice?: string;
  /** Warnings about parts of the source that a manifest cannot express. */
  findings: Finding[];
}

export const blankDraft = { credentials: [], details: {}, findings: [] };

/** Merges the sources. For each detail, the first value that is not empty wins. */
export function firstKnown(...sources: Details[]): Details {
  const said = sources.flatMap((details) => Object.entries(details)).filter(([, value]) => value?.length);
  return Object.fromEntries(said.reverse());
}
