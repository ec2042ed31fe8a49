import { existsSync } from "node:fs";
import { join } from "node:path";
import { findingsOf } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { Advisory, IndexEntry, Lock } from "../../formats/types.ts";
import { withdrawalOf } from "../../launch/withdrawal.ts";
import { type StoredIndex, storedIndex } from "../index/cache.ts";
import { activeWithdrawal, malwareIn, type Warnings, warningsOf } from "../index/withdrawals.ts";
import { policyRefusal } from "../policy.ts";
import { type PolicyFile, readPolicies } from "../state/policy-files.ts";
import { readVersionedFile } from "../state/private-files.ts";
import {
  type InstalledServer,
  indexesOf,
  indexOf,
  isFromRegistry,
  isUnlisted,
  type RegistryServer,
} from "./servers.ts";

/** Whether the installed tree has this package. An installation with no lock may have it, and so counts as having it. */
function hasDependency({ folder }: RegistryServer, advisory: Advisory): boolean {
  const path = join(folder, "lock.json");
  const packages = existsSync(path) ? readVersionedFile<Lock>(path)?.packages : undefined;
  return packages?.some(({ name, version }) => name === advisory.package && version === advisory.version) ?? true;
}

/** The known malware in a server's installed package. */
export const installedMalware = (server: RegistryServer, warnings: Warnings): Advisory[] =>
  malwareIn(warnings, server.release, (advisory) => hasDependency(server, advisory));

type IndexAt = (address: string) => StoredIndex | undefined;

function storedEntries(indexAt: IndexAt, address: string, names: string[]): (IndexEntry | undefined)[] {
  try {
    return indexAt(address)?.entries(names) ?? [];
  } catch (cause) {
    // An installed server runs without its index.
    findingsOf(cause);
    return [];
  }
}

function withStatus(server: RegistryServer, latest: IndexEntry | undefined, recall: () => Warnings): InstalledServer {
  try {
    const warnings = recall();
    const withdrawn =
      activeWithdrawal(warnings, [latest, server.release]) ??
      withdrawalOf({ withdrawn: server.release.withdrawn, advisories: installedMalware(server, warnings) });
    return { ...server, latest, withdrawn };
  } catch (cause) {
    return { ...server, kind: "damaged", faults: findingsOf(cause) };
  }
}

function withPolicy(server: InstalledServer, policies: PolicyFile[]): InstalledServer {
  // A damaged server has no launch, and its own fault is the one to fix.
  if (policies.length === 0 || server.kind === "damaged") return server;
  const isDelisted = isFromRegistry(server) && !server.latest;
  const subject = { label: quoted(server.name), index: isUnlisted(server) ? undefined : indexOf(server), isDelisted };
  return { ...server, policyRefusal: policyRefusal(subject, policies) };
}

/**
 * Looks each server up in the stored copy of its own index, so that a withdrawal reaches a pinned one too. Then asks
 * the policy, which may be newer than the server.
 */
export function withLatest(servers: InstalledServer[], indexAt: IndexAt = storedIndex): InstalledServer[] {
  const found = new Map<InstalledServer, InstalledServer>();
  for (const address of indexesOf(servers)) {
    const fromIndex = servers.filter(isFromRegistry).filter(({ index }) => index === address);
    const entries = storedEntries(
      indexAt,
      address,
      fromIndex.map(({ release }) => release.name),
    );
    const warningsFor = warningsOf(address);
    for (const [position, server] of fromIndex.entries())
      found.set(
        server,
        withStatus(server, entries[position], () => warningsFor(server.release.name, entries[position])),
      );
  }
  const policies = readPolicies();
  return servers.map((server) => withPolicy(found.get(server) ?? server, policies));
}
