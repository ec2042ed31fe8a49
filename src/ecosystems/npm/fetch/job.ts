import type { Finding } from "../../../findings/finding.ts";
import type { LockedPackage } from "../../../formats/types.ts";
import type { NpmConfig } from "../config.node.ts";

/** What `fetch-packages.entry.ts` reads from the file that its argument names. */
export interface FetchJob {
  /** The server's own package. */
  name: string;
  folder: string;
  packages: LockedPackage[];
  settings: NpmConfig;
  /** npm's cache folder. The sandbox has none. */
  cache?: string;
}

/** What the package.json of the server's own package says. */
export interface PackageSummary {
  bin: Record<string, string>;
  /** The versions of Node that it asks for. */
  node?: string;
}

/** What it prints. */
export type FetchResult = PackageSummary | { failure: Finding };
