import type { Finding } from "../../findings/finding.ts";
import { findingsOf } from "../../findings/finding.ts";
import type { Listing } from "../../mcp/list.ts";
import { recordHealth, recordListing } from "../servers/record.ts";
import { type InstalledServer, knownListing } from "../servers/servers.ts";
import { unsetCredentials } from "../servers/settings.ts";
import { entryStatusFindings } from "../servers/status.ts";
import { driftFinding, driftOf } from "./drift.ts";
import { listInstalled } from "./start.ts";

export const STARTS_AT_ONCE = 4;

export interface HealthCheck {
  /** Why it was not started. */
  obstacles: Finding[];
  /** Why it gave no list. */
  failure?: Finding;
  /** How its tools differ from the accepted ones. */
  drift?: Finding;
  signIn?: boolean;
  listing?: Listing;
  milliseconds?: number;
}

export const faultsOf = ({ obstacles, failure, drift }: HealthCheck): Finding[] =>
  [...obstacles, failure, drift].filter((finding) => finding !== undefined);

/** What keeps a server from being started at all. */
export function obstaclesTo(server: InstalledServer): Finding[] {
  const { manifest, withdrawn } = server;
  if (server.kind === "damaged") return server.faults;
  if (withdrawn) return entryStatusFindings({ ...manifest, withdrawn }, true);
  if (server.policyRefusal) return [server.policyRefusal];
  return unsetCredentials(server, "error");
}

async function examine(server: InstalledServer, timeout?: number): Promise<HealthCheck> {
  const obstacles = obstaclesTo(server);
  if (obstacles.length > 0) return { obstacles };
  const accepted = knownListing(server);
  const seen = await listInstalled(server, { timeout });
  if (!("listing" in seen)) return { obstacles, ...seen };
  const diff = await driftOf(server, accepted, seen.listing);
  if (!diff) {
    await recordListing(server, seen.listing);
    return { obstacles, ...seen };
  }
  const isOnlyLoss = diff.changes.every(({ kind, subject }) => kind === "removed" && !subject);
  const drift: Finding = {
    ...driftFinding(server.name, diff),
    severity: "error",
    ...(isOnlyLoss && { code: "MCP_TOOL_NOT_FOUND", why: "An agent that calls a missing one will fail." }),
  };
  return { obstacles, ...seen, drift };
}

/** Starts the server, compares its tools, and keeps the result where Hive and the hub read it. */
export async function checkHealth(server: InstalledServer, timeout?: number): Promise<HealthCheck> {
  const check = await examine(server, timeout).catch((cause): HealthCheck => ({ obstacles: findingsOf(cause) }));
  // A refusal says nothing about the server, and must not outlast the policy.
  if (!check.signIn && !server.policyRefusal) await recordHealth(server, faultsOf(check)[0]?.what);
  return check;
}
