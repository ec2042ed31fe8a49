// What a project's lock says of one server, and how it gets there.

import { homedir } from "node:os";
import { join } from "node:path";
import { toolDigest, toolsDigest } from "../../contract/digest.node.ts";
import { scrubber, scrubJson } from "../../contract/scrub.ts";
import { byCodeUnit } from "../../findings/text.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import type { Lock, LockedServer } from "../../formats/types.ts";
import { isUnlisted, knownListing, type RegistryServer } from "../servers/servers.ts";
import { changeStore } from "../servers/store.ts";
import { installationsFolder, type KnownListing } from "../state/installation.ts";
import { readVersionedFile } from "../state/private-files.ts";
import { type LockedServers, lockDigest, readProjectLock, writeProjectLock } from "./lock-file.ts";
import { declares, definitionOf, type Project } from "./project.ts";

type LockedTools = Pick<LockedServer, "instructions" | "tools">;

const shortDigest = (item: { name: string }): string => toolDigest(item).slice(0, 32);

/** A server may name its folders in its text, and those differ from one machine to the next. */
function withoutPaths({ project = "" }: RegistryServer, listing: KnownListing): KnownListing {
  const scrub = scrubber([
    [installationsFolder(project), "<servers>"],
    [project, "<cwd>"],
    [homedir(), "<home>"],
  ]);
  // Each installation has a folder with a name of its own.
  return scrubJson(listing, (text) => scrub(text).replace(/<servers>.[\w%-]+/g, "<installation>"));
}

export function lockedTools(server: RegistryServer, listing: KnownListing | undefined): LockedTools {
  if (!listing) return {};
  const isContract = !isUnlisted(server) && toolsDigest(listing) === server.release.tools_digest;
  const { tools, instructions } = isContract ? listing : withoutPaths(server, listing);
  const sorted = tools.toSorted((a, b) => byCodeUnit(a.name, b.name));
  return {
    ...(instructions && { instructions: shortDigest({ name: instructions }) }),
    tools: Object.fromEntries(sorted.map((tool) => [tool.name, shortDigest(tool)])),
  };
}

/** One line for each tool that is not as it was locked. */
export function toolDifferences(locked: LockedTools, live: LockedTools): string[] {
  const names = [...new Set([...Object.keys(locked.tools ?? {}), ...Object.keys(live.tools ?? {})])];
  const lines = names.flatMap((name) => {
    const [before, after] = [getOwnProperty(locked.tools, name), getOwnProperty(live.tools, name)];
    if (before === after) return [];
    return `${name} ${before === undefined ? "is new" : after === undefined ? "is gone" : "has changed"}`;
  });
  return locked.instructions === live.instructions ? lines : [...lines, "its instructions have changed"];
}

/** The lock's entry for a server as it is installed. */
export function lockedServerOf(server: RegistryServer): LockedServer {
  const { name, agreement, release } = server;
  const entry = {
    use: agreement?.definition.use ?? name,
    version: release.version,
    package: release.package,
    // An unlisted package's contract was recorded on this machine, and may have its paths in it.
    tools_digest: isUnlisted(server) ? undefined : release.tools_digest,
    ...lockedTools(server, knownListing(server)),
    packages: isUnlisted(server) ? readVersionedFile<Lock>(join(server.folder, "lock.json"))?.packages : undefined,
  };
  // As it will be read back from the file, with no undefined field.
  return JSON.parse(JSON.stringify(entry));
}

/** The lock without the servers that have left the file, or that are now a command or a URL. */
export const stillNeeded = (project: Project, lock: LockedServers): LockedServers =>
  new Map([...lock].filter(([name]) => declares(project, name) && definitionOf(project, name).use !== undefined));

/** Puts these entries in the lock, and notes that the user has agreed to them. Gives whether the file has changed. */
export function recordInLock(project: Project, entries: LockedServers, { frozen = false } = {}): Promise<boolean> {
  const { folder } = project;
  return changeStore((store) => {
    for (const server of store.servers([...entries.keys()])) {
      const { name, agreement } = server;
      if (agreement) store.save({ ...server, agreement: { ...agreement, lockDigest: lockDigest(entries.get(name)) } });
    }
    return !frozen && writeProjectLock(folder, stillNeeded(project, new Map([...readProjectLock(folder), ...entries])));
  }, folder);
}

/** The lock's entry for a server, unless the file or the command now asks for something else. */
export function usableLockEntry(project: Project, lock: LockedServers, name: string, version?: string) {
  const locked = lock.get(name);
  const wanted = version ?? getOwnProperty(project.selection.versions, name) ?? locked?.version;
  return locked?.use === definitionOf(project, name).use && locked?.version === wanted ? locked : undefined;
}
