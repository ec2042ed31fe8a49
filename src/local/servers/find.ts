import { didYouMean } from "../../findings/did-you-mean.ts";
import { error, type Finding, FindingError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import type { StoredIndex } from "../index/cache.ts";
import { currentProject, declares } from "../project/project.ts";
import { projectServers, serversFor } from "../project/servers.ts";
import type { InstalledServer } from "./servers.ts";
import { readStore, type ServerStore } from "./store.ts";

/** The servers with these names. Throws a finding for each name that is not installed. */
export function requireIn(store: ServerStore, names: string[], otherNames: string[] = []): InstalledServer[] {
  const missing = names.filter((name) => !store.has(name));
  if (missing.length === 0) return store.servers([...new Set(names)]);
  throw new FindingError(
    missing.map((name) =>
      error("SERVER_NOT_INSTALLED", {
        what: `${quoted(name)} is not installed`,
        why: "`hive-mcp list` shows the servers that are.",
        fix: didYouMean(name, [...otherNames, ...store.names()]) ?? commandLine("install", name),
      }),
    ),
  );
}

/** The named servers, or all of them when none is named. In a project, its own servers come before the machine's. */
export function requireServers(names: string[]): InstalledServer[] {
  const project = currentProject();
  if (names.length === 0) return serversFor(project);
  const own = project ? projectServers(project) : [];
  const others = names.filter((name) => !project || !declares(project, name));
  const ofMachine = requireIn(
    readStore(),
    others,
    own.map(({ name }) => name),
  );
  return [...own.filter(({ name }) => names.includes(name)), ...ofMachine];
}

/** The server that a name means in the working folder, if there is one. */
export function findServer(name: string): InstalledServer | undefined {
  const project = currentProject();
  if (!project || !declares(project, name)) return readStore().get(name);
  return projectServers(project).find((server) => server.name === name);
}

export const requireServer = (name: string): InstalledServer => requireServers([name])[0] as InstalledServer;

export const notListed = (index: StoredIndex, name: string): Finding =>
  error("MCP_INSTALL_FAILED", {
    what: `${quoted(name)} is not in the index`,
    why: "No server or pack has that name.",
    fix: didYouMean(name, [...index.names(), ...index.packs().map((pack) => pack.name)]) ?? commandLine("search", name),
  });
