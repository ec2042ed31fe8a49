import { recognizerFor } from "../../clients/recognize.ts";
import { type Finding, isError } from "../../findings/finding.ts";
import { isTrackedByGit } from "../state/git.ts";
import {
  activeServers,
  type ClientCost,
  collisionProblems,
  costOf,
  costProblems,
  duplicateProblems,
  unpinnedProblems,
} from "./client-checks.ts";
import { type ConfigFile, projectFolders, readConfigs } from "./configs.ts";
import { type IndexOptions, peekAtIndex } from "./index.ts";
import { lookUp, noLookUps } from "./look-ups.ts";
import { lookalikeFinder } from "./lookalikes.ts";
import { type AuditedServer, audited } from "./server.ts";
import {
  advisoryProblems,
  lookalikeProblems,
  type Problem,
  retirementProblems,
  secretProblems,
} from "./server-checks.ts";

export interface AuditOptions extends IndexOptions {
  online?: boolean;
}

export interface Audit {
  files: string[];
  servers: AuditedServer[];
  /** Without an index, it is not known whether a server is listed. */
  hasIndex: boolean;
  clients: ClientCost[];
  problems: Problem[];
  /** Those of the problems, and what could not be checked. The errors come first. */
  findings: Finding[];
}

/** Reads every client's config for the user and for a folder. It starts no server and writes no file. */
export async function audit(folder: string, options: AuditOptions): Promise<Audit> {
  const configs = readConfigs(folder);
  const index = configs.servers.length > 0 ? await peekAtIndex(options) : { findings: [] };
  const entries = index.entries ?? [];
  const recognize = recognizerFor(entries);
  const servers = configs.servers.map((server) => audited(server, recognize));
  const folders = projectFolders(folder);
  const lookUps = options.offline ? noLookUps() : await lookUp(servers, folders, options.online);

  const withSecrets = new Set(servers.filter(({ secrets }) => secrets.length > 0).map(({ file }) => file));
  const tracked = [...withSecrets].filter(isTrackedByGit);
  const isTracked = ({ file }: ConfigFile) => tracked.includes(file);
  const lookalikeOf = lookalikeFinder(entries);
  const active = [...activeServers(servers, folders)];
  const problems = [
    ...servers.flatMap((server) => [
      ...advisoryProblems(server, lookUps.advisories.get(server)),
      ...retirementProblems(server, lookUps.releases.get(server)),
      ...lookalikeProblems(server, lookalikeOf(server)),
      ...secretProblems(server, isTracked),
    ]),
    ...unpinnedProblems(servers),
    ...active.flatMap(([client, group]) => [...collisionProblems(client, group), ...costProblems(client, group)]),
    ...duplicateProblems(servers),
  ];
  const findings = [
    ...problems.map(({ finding }) => finding),
    ...configs.findings,
    ...index.findings,
    ...lookUps.findings,
  ];
  return {
    files: configs.files,
    servers,
    hasIndex: index.entries !== undefined,
    clients: active.map(([client, group]) => costOf(client, group)),
    problems,
    findings: findings.toSorted((a, b) => Number(isError(b)) - Number(isError(a))),
  };
}
