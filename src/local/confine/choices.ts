import { usageError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { formatHost, type HostRule, hostsInValue, parseHost } from "../../formats/host-pattern.ts";
import { isUnder } from "../../launch/permissions.ts";
import { resolveValue } from "../servers/references.ts";
import type { Instance } from "../servers/servers.ts";
import type { ConfinementChoices } from "../state/consent.ts";
import { absolutePath, statePath } from "../state/home.ts";

/** The flags of `install` and `config`. */
export interface ConfinementOptions {
  allowHost?: string[];
  allowPath?: string[];
  revoke?: string[];
  confine?: boolean;
}

export const changesConfinement = ({ allowHost, allowPath, revoke, confine }: ConfinementOptions): boolean =>
  (allowHost ?? allowPath ?? revoke ?? confine) !== undefined;

/** The hosts of `host`, `host:port`, `*.domain` or a URL. */
export const hostsIn = (text: string): HostRule[] =>
  text.includes("://") ? hostsInValue(text) : [parseHost(text) ?? []].flat();

function checkedHosts(text: string): string[] {
  const hosts = hostsIn(text).map(formatHost);
  if (hosts.length > 0) return hosts;
  throw usageError(`${quoted(text)} is not a host`, "Write it as api.example.com, '*.example.com' or localhost:5432.");
}

function checkedPath(text: string): string {
  if (!text) throw usageError("The path is empty", "Name a file or a folder.");
  const path = absolutePath(text);
  if (!isUnder(path, [statePath()])) return path;
  throw usageError(`${path} is where hive-mcp keeps secrets and other servers' data`, "Name another folder.");
}

/** The flags add to what is there, and `--revoke` takes away. */
export function changedChoices(before: ConfinementChoices = {}, options: ConfinementOptions) {
  const { allowHost = [], allowPath = [], revoke = [], confine = before.confine } = options;
  const { allow_hosts: hosts = [], allow_paths: paths = [] } = before;
  const revoked = revoke.flatMap((text) => {
    const meant = [...hostsIn(text).map(formatHost), absolutePath(text)];
    if ([...hosts, ...paths].some((allowed) => meant.includes(allowed))) return meant;
    throw usageError(`You have not allowed ${quoted(text)}`, "`hive-mcp config NAME` lists what you have allowed.");
  });
  const changed = (kept: string[], added: string[]) => {
    const all = [...new Set([...kept.filter((one) => !revoked.includes(one)), ...added])];
    return all.length > 0 ? all : undefined;
  };
  const choices: ConfinementChoices = JSON.parse(
    JSON.stringify({
      confine,
      allow_hosts: changed(hosts, allowHost.flatMap(checkedHosts)),
      allow_paths: changed(paths, allowPath.map(checkedPath)),
    }),
  );
  return Object.keys(choices).length > 0 ? choices : undefined;
}

/** The same choices as flags, for a fix that says to run a command again. */
export const confinementFlags = ({ allowHost = [], allowPath = [], confine }: ConfinementOptions): string[] => [
  ...allowHost.flatMap((host) => ["--allow-host", host]),
  ...allowPath.flatMap((path) => ["--allow-path", path]),
  ...(confine === undefined ? [] : [confine ? "--confine" : "--no-confine"]),
];

/** What the project's file and the user permit together. On whether to confine it, the user has the last word. */
export function choicesOf({ confinement = {}, agreement, project }: Instance): Required<ConfinementChoices> {
  const { confine = true, allow_hosts = [], allow_paths = [] } = agreement?.definition ?? {};
  const resolved = (texts: string[]) => texts.flatMap((text) => resolveValue(text, project) || []);
  return {
    confine: confinement.confine ?? confine,
    allow_hosts: [...resolved(allow_hosts), ...(confinement.allow_hosts ?? [])],
    allow_paths: [
      ...resolved(allow_paths).map((path) => absolutePath(path, project)),
      ...(confinement.allow_paths ?? []),
    ],
  };
}
