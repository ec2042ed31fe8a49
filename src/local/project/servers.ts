// A project's files never start anything. What runs is in the project's store, where only the user's consent puts it.
// The files can only stop it: a server that differs from them is withheld until `sync` has run.
import { isDeepStrictEqual } from "node:util";
import { error, type Finding, findingsOf, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { shownPath } from "../../formats/files.node.ts";
import { commandLine } from "../../launch/shell.ts";
import { customServer, type InstalledServer, newInstance, watchedFiles } from "../servers/servers.ts";
import { readServers, readStore } from "../servers/store.ts";
import { type LockedServers, lockDigest, lockPath, readProjectLock } from "./lock-file.ts";
import { currentProject, declares, definitionOf, type Project, serverNames } from "./project.ts";

export const syncWords = (folder: string): string[] => [
  "sync",
  ...(folder === process.cwd() ? [] : [shownPath(folder)]),
];

/** Stands for a server that is not installed yet. It has no launch, but can hold the user's own values. */
export const placeholderServer = (folder: string, name: string): InstalledServer =>
  customServer(
    { ...newInstance(name), project: folder },
    { name, transport: { supported: ["stdio"], default: "stdio" } },
    "stdio",
  );

/** How a server differs from what the project's files say, or undefined if it does not. */
export function differenceFromFiles(
  project: Project,
  lock: LockedServers,
  server: InstalledServer,
): string | undefined {
  const { name, agreement } = server;
  if (!agreement) return "is not installed for this project yet";
  if (!isDeepStrictEqual(agreement.definition, definitionOf(project, name))) return "has changed in mcp_registry.json";
  const locked = agreement.definition.use === undefined ? undefined : lock.get(name);
  return locked && lockDigest(locked) !== agreement.lockDigest ? "has changed in the project's lock" : undefined;
}

const withheld = (server: InstalledServer, faults: Finding[]): InstalledServer =>
  server.kind === "damaged" ? server : { ...server, kind: "damaged", needsSync: true, faults };

/** The servers that a project's file names, in its order. */
export function projectServers(project: Project): InstalledServer[] {
  const { folder } = project;
  const names = serverNames(project);
  if (names.length === 0) return [];
  const installed = new Map(
    readStore(folder)
      .servers(names)
      .map((server) => [server.name, server]),
  );
  let lock: LockedServers = new Map();
  let lockFaults: Finding[] | undefined;
  try {
    lock = readProjectLock(folder);
  } catch (cause) {
    lockFaults = findingsOf(cause);
  }
  return names.map((name) => {
    const server = installed.get(name) ?? placeholderServer(folder, name);
    if (lockFaults && server.kind === "registry") return withheld(server, lockFaults);
    const difference = differenceFromFiles(project, lock, server);
    if (!difference) return server;
    const why = "It does not run until you have seen it and agreed.";
    const fix = commandLine(...syncWords(folder));
    return withheld(server, [error("PROJECT_NEEDS_SYNC", { what: `${quoted(name)} ${difference}`, why, fix })]);
  });
}

/** The files whose change may change a project's servers, other than its `mcp_registry.json`. */
export const projectFiles = (folder: string, servers: InstalledServer[]): string[] =>
  servers.length > 0 ? [lockPath(folder), ...watchedFiles(servers, folder)] : [];

/** A project's server takes the place of the machine's server of that name, even while it waits for consent. */
export function serversFor(project: Project | undefined, machine = readServers()): InstalledServer[] {
  if (!project) return machine;
  return [...projectServers(project), ...machine.filter(({ name }) => !declares(project, name))];
}

/** The servers that a command sees from the working folder. */
export const serversHere = (): InstalledServer[] => serversFor(currentProject());

/** A server that has left the file keeps its secrets and its data, since another branch may still name it. */
export const unusedServerFindings = (project: Project): Finding[] =>
  readStore(project.folder)
    .names()
    .filter((name) => !declares(project, name))
    .map((name) =>
      warning("PROJECT_SERVER_UNUSED", {
        what: `${quoted(name)} is no longer in mcp_registry.json`,
        why: "No agent gets it. Its secrets and its data are kept, in case another branch needs them.",
        fix: `To delete them, run this in the project: ${commandLine("remove", name, "--project")}`,
      }),
    );
