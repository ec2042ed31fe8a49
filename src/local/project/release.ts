// Which release a project's server is to run. The lock is a stranger's file, so for a listed entry it can only choose
// among the releases that the index has recorded.
import { isDeepStrictEqual } from "node:util";
import { type Finding, FindingError, hasErrors } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { IndexEntry, LockedServer } from "../../formats/types.ts";
import type { StoredIndex } from "../index/cache.ts";
import { pastReleases, releaseOf } from "../index/release.ts";
import type { LoadedIndex } from "../index/source.ts";
import { notListed } from "../servers/find.ts";
import type { RegistryServer } from "../servers/servers.ts";
import { entryStatusFindings } from "../servers/status.ts";
import { shownAddress } from "../state/config.ts";
import { invalidLock } from "./lock-file.ts";

export interface ReleaseRequest {
  folder: string;
  name: string;
  use: string;
  /** Its entry in the lock, if that is for what the file asks for. */
  locked?: LockedServer;
  /** The version that the file or the command asks for. */
  version?: string;
  /** The installation that it has now. */
  installed?: RegistryServer;
  /** Gives the project's index. With `refresh`, it is fetched again. */
  loadIndex(refresh?: boolean): Promise<LoadedIndex>;
}

export interface ChosenRelease {
  index: StoredIndex;
  release: IndexEntry;
  /** The lock's entry, if it names this release. */
  locked?: LockedServer;
  warnings: Finding[];
}

export const refusedLock = ({ folder, name }: ReleaseRequest, what: string, why: string): FindingError =>
  invalidLock(folder, {
    what: `${quoted(name)} is locked to ${what}`,
    why: `${why}, so nothing was installed.`,
    fix: `Find out who changed the lock. To lock it anew, delete ${quoted(name)} from the lock and run \`hive-mcp sync\`.`,
  });

const isLockedRelease = (locked: LockedServer, release: IndexEntry): boolean =>
  isDeepStrictEqual(
    [locked.version, locked.package, locked.tools_digest, locked.packages],
    [release.version, release.package, release.tools_digest, undefined],
  );

async function findRelease(index: StoredIndex, request: ReleaseRequest): Promise<IndexEntry | undefined> {
  const { use, locked, version, installed } = request;
  const current = index.entry(use);
  const inUse = installed?.index === index.address && installed.release.name === use ? installed.release : undefined;
  const fits = (release: IndexEntry) =>
    locked ? isLockedRelease(locked, release) : (version ?? release.version) === release.version;
  // With no lock, an installed server stays at its release: moving it is for `update`, which shows the diff.
  const atHand = (locked ? [current, inUse] : [inUse, current]).find((release) => release && fits(release));
  if (atHand || !current) return atHand;
  return locked ? (await pastReleases(index, current)).find(fits) : releaseOf(index, current, version as string);
}

/** For a `use` that is an entry's name. Throws a `FindingError`. */
export async function chooseEntryRelease(request: ReleaseRequest): Promise<ChosenRelease> {
  const { use, locked } = request;
  // A teammate may have locked a release that is newer than the cached index.
  for (const refresh of [false, true]) {
    const index = await request.loadIndex(refresh);
    const current = index.entry(use);
    const warnings = current ? entryStatusFindings(current, false) : [];
    if (hasErrors(warnings)) throw new FindingError(warnings);
    const release = await findRelease(index, request);
    if (release) return { index, release, locked, warnings };
  }
  const index = await request.loadIndex(true);
  if (!locked || !index.entry(use)) throw new FindingError(notListed(index, use));
  throw refusedLock(
    request,
    `a release of ${quoted(use)} that its index has not recorded`,
    `${shownAddress(index.address)} has no release ${quoted(locked.version)} with that package, tree and contract`,
  );
}
