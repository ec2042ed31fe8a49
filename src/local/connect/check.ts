// Whether servers work through the hub: each one starts as the hub starts it, and a real hub offers its tools.

import pLimit from "p-limit";
import { error, type Finding } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import { startAndList } from "../../mcp/start-and-list.ts";
import { selectServers } from "../../selection/select.ts";
import { selectable } from "../agent-servers.ts";
import { readAgent } from "../agents.ts";
import { projectOf } from "../project/project.ts";
import { serversFor } from "../project/servers.ts";
import { checkHealth, faultsOf, STARTS_AT_ONCE } from "../running/health.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { machineHub } from "./hub-entry.ts";

const HUB_TIMEOUT_MS = 60_000;

/** Each server's faults, by its name. */
export type Faults = Map<string, Finding[]>;

/** The servers that the hub of this project, or of the whole machine, can choose from. */
export const hubServers = (project: string | undefined): InstalledServer[] =>
  serversFor(project === undefined ? undefined : projectOf(readAgent(project)));

export const hubSelection = (project: string | undefined) =>
  selectServers(
    project === undefined ? { profile: "all" } : readAgent(project).selection,
    hubServers(project).map(selectable),
  );

const needsSignIn = (name: string): Finding =>
  error("CONNECT_NEEDS_SIGN_IN", {
    what: `${quoted(name)} needs you to sign in`,
    why: "The client's own sign-in cannot be moved. The hub has this server too now.",
    fix: "Call one of its tools through the hub and sign in. Then run this command again.",
  });

/** Starts each server once. One that an install has just started is not started again. */
export async function startFaults(servers: InstalledServer[], since: number): Promise<Faults> {
  const faults = await pLimit(STARTS_AT_ONCE).map(servers, async (server) => {
    const { state, checkedAt } = server.health;
    if (server.kind !== "damaged" && state === "passing" && Date.parse(checkedAt ?? "") >= since) return [];
    const check = await checkHealth(server);
    return check.signIn ? [needsSignIn(server.name)] : faultsOf(check);
  });
  return new Map(servers.map(({ name }, position) => [name, faults[position] ?? []]));
}

/** Starts the hub as a client would, and looks for each server's tools in its list. */
export async function hubFaults(names: string[], project: string | undefined): Promise<Faults> {
  if (names.length === 0) return new Map();
  const hub = machineHub();
  const launch = {
    command: hub.command,
    args: [...hub.args, ...(project === undefined ? [] : ["--agent", project])],
    env: { ...(process.env as Record<string, string>), ...hub.env },
  };
  const { listing } = await startAndList({ transport: "stdio", process: launch }, { timeoutMs: HUB_TIMEOUT_MS });
  const offered = new Set(listing.tools.map(({ name }) => name));
  const { selected, skipped, shadowed } = hubSelection(project);

  function faultsOfServer(name: string): Finding[] {
    const skip = skipped.find((one) => one.name === name);
    const tools = selected.find(({ server }) => server.name === name)?.tools ?? [];
    const missing = [
      ...tools.filter((tool) => !offered.has(tool.name)),
      ...shadowed.filter(({ server }) => server === name),
    ];
    if (!skip && missing.length === 0) return [];
    const what = `The hub does not offer ${skip ? quoted(name) : `${listed(missing.map((tool) => tool.name))} of ${quoted(name)}`}`;
    const why = skip?.what ?? "Another server has a tool of that name, or the tool is not as it was recorded.";
    return [error("CONNECT_CHECK_FAILED", { what, why, fix: skip?.fix ?? commandLine("doctor", name) })];
  }
  return new Map(names.map((name) => [name, faultsOfServer(name)]));
}
