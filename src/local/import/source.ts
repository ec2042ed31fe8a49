import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { type Origin, originOf } from "../../clients/origin.ts";
import { type FoundServer, readClientServers } from "../../clients/read.ts";
import type { Finding } from "../../findings/finding.ts";
import { readTextFile, realPath, shownPath } from "../../formats/files.node.ts";
import { parseOrUndefined, valueAt } from "../../formats/json-value.ts";
import { LIMITS } from "../../formats/limits.ts";
import { thisMachine } from "../clients/files.ts";

/** A config file and the servers in it. */
export interface Source {
  file: string;
  origin: Origin;
  servers: FoundServer[];
  findings: Finding[];
}

/** Claude Code keeps its tool rules in its settings, as `mcp__SERVER__TOOL`. They stop matching once a server has moved. */
function withClaudeSettings(servers: FoundServer[], { scope, folder }: Origin): FoundServer[] {
  const files = [
    join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json"),
    ...(scope === "project"
      ? ["settings.json", "settings.local.json"].map((name) => join(folder, ".claude", name))
      : []),
  ];
  const settings = files.filter(existsSync).map((file) => parseOrUndefined(readTextFile(file, LIMITS.toolFileBytes)));
  const listAt = (...path: string[]) => settings.flatMap((one) => valueAt(one, path) ?? []).map(String);
  const rules = listAt("permissions", "deny");
  return servers.map((server) => {
    const { name } = server.manifest;
    const prefix = `mcp__${name.replace(/[^\w-]/g, "_")}`;
    const denied = rules.filter((rule) => rule.startsWith(`${prefix}__`)).map((rule) => rule.slice(prefix.length + 2));
    const isOff = rules.includes(prefix) || (scope === "project" && listAt("disabledMcpjsonServers").includes(name));
    const deny = [...new Set([...(server.deny ?? []), ...denied])];
    return { ...server, enabled: server.enabled && !isOff, ...(deny.length > 0 && { deny }) };
  });
}

/** Throws a `FindingError` when the file cannot be read. Give `known` when it is known whose file it is. */
export function readSource(file: string, known?: Origin): Source {
  const machine = thisMachine();
  // The home folder may be reached through a link, and must not be taken for a project then.
  const throughLinks = () => originOf(realPath(file), { ...machine, home: realPath(machine.home) });
  const origin =
    known ??
    [throughLinks()].find(({ scope }) => scope === "user") ??
    originOf(join(realPath(dirname(file)), basename(file)), machine);
  const text = readTextFile(file, LIMITS.indexBytes);
  const { servers, findings } = readClientServers(text, shownPath(file), { machine, origin, cwd: process.cwd() });
  return {
    file,
    origin,
    findings,
    servers: origin.client === "claude-code" ? withClaudeSettings(servers, origin) : servers,
  };
}
