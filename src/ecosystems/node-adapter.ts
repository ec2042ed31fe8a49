import type { Lock, PinnedPackage } from "../formats/types.ts";
import type { Lookup, PackageFacts, PackageRelease } from "./facts.ts";
import type { Installed, InstallRequest } from "./installed.ts";
import type { LookupOptions } from "./lookup.node.ts";
import type { PackageSpec } from "./package-spec.ts";

/** What is particular to one ecosystem and needs the network or a process. Each function loads its code when called. */
export interface NodeAdapter {
  /** Asks the package registry about one release. Throws an `UnreachableError` when it gets no answer. */
  lookUp(spec: PackageSpec, options: LookupOptions): Promise<Lookup>;
  /** Needed when packages come from more than one registry, each with a rate limit of its own. */
  registryOf?(name: string): string;
  /** Needed when a name does not say its registry: the ones that are configured for it, then the public one. */
  registries?(name: string): AsyncIterable<string>;
  /** The version to move a pin to, if there is one. */
  findNewer(pin: PinnedPackage, search: NewerSearch): string | undefined;
  /** The lock that a release and a date give, with nothing installed. Undefined when one digest covers everything. */
  resolve: ((request: ResolveRequest) => Promise<Lock>) | undefined;
  /** Installs the request's lock, or else resolves the tree and returns its lock. Throws a `FindingError`. */
  install(request: InstallRequest): Promise<Installed>;
  /** The copy of a release that a pinned launch runs, if its place in the runner's cache is known. */
  runnerCopy?(pin: PinnedPackage, runsScripts?: boolean): Promise<RunnerCopy>;
  /** Undefined when nobody publishes download counts. */
  downloads: DownloadCounter | undefined;
}

export interface RunnerCopy {
  folder: string;
  /** A file that is newer than this one was written by the server. */
  lastInstalledFile: string;
  /** Has the runner fill the folder, without starting the server. */
  fetch(): Promise<void>;
}

export type ResolveRequest = Pick<InstallRequest, "command" | "pin" | "sandbox" | "privateHosts">;

export interface NewerSearch {
  /** What the manifest's tag, or `latest`, names today. */
  tagged: PackageFacts;
  followsTag: boolean;
  isOldEnough(release: PackageRelease): boolean;
}

interface DownloadCounter {
  /** Where last week's count is. Undefined for a package from a private registry, whose name must stay private. */
  address(name: string, env: NodeJS.ProcessEnv): Promise<string | undefined>;
  /** The keys that lead to the count in the answer. */
  countAt: string[];
  /** The service's rate limit. */
  requestsPerMinute: number;
}
