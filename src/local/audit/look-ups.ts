// What OSV and the package registries say. Only a package's name and version leave the machine.

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { isMalware } from "../../ecosystems/facts.ts";
import type { PackageFacts } from "../../ecosystems/lookup.node.ts";
import { formatPackageSpec, type PackageSpec } from "../../ecosystems/package-spec.ts";
import { type Finding, warning } from "../../findings/finding.ts";
import type { Advisory } from "../../formats/types.ts";
import type { AuditedServer } from "./server.ts";

const BRIEFLY = { timeoutMs: 5000, retries: 0 };

export interface LookUps {
  /** The release that a server runs now, from its package registry. */
  releases: Map<AuditedServer, PackageFacts>;
  /** An advisory with an empty `version` is for some release of the package. */
  advisories: Map<AuditedServer, Advisory[]>;
  findings: Finding[];
}

export const noLookUps = (): LookUps => ({ releases: new Map(), advisories: new Map(), findings: [] });

/** The npm scopes that the user or the project takes from a registry of their own. */
function privateScopes(folders: string[]): string[] {
  const files = [process.env.npm_config_userconfig ?? "", ...[homedir(), ...folders].map((one) => join(one, ".npmrc"))];
  return files
    .filter(existsSync)
    .flatMap((file) => readFileSync(file, "utf8").match(/@[\w.-]+(?=:registry\s*=)/g) ?? []);
}

const incomplete = (what: string, why: string, command: string): Finding =>
  warning("AUDIT_INCOMPLETE", { what, why, fix: `When it can be reached, run again: ${command}` });

type PackageServer = AuditedServer & { package: PackageSpec };

async function askRegistries(servers: PackageServer[], { releases, findings }: LookUps): Promise<void> {
  const [{ lookUpPackage }, { default: pLimit }] = await Promise.all([
    import("../../ecosystems/lookup.node.ts"),
    import("p-limit"),
  ]);
  const keyOf = ({ package: spec }: PackageServer) => `${spec.ecosystem} ${formatPackageSpec(spec)}`;
  const distinct = [...new Map(servers.map((server) => [keyOf(server), server.package]))];
  const lookups = new Map(
    await pLimit(10).map(distinct, async ([key, spec]) => [key, await lookUpPackage(spec, BRIEFLY)] as const),
  );
  for (const server of servers) {
    const lookup = lookups.get(keyOf(server));
    if (lookup?.status === "found") releases.set(server, lookup.package);
  }
  const outage = [...lookups.values()].find((lookup) => lookup.status === "unavailable");
  if (!outage) return;
  const why = "So a package that its maker has deprecated may be missed.";
  findings.push(
    incomplete(`A package registry could not be reached: ${outage.reason}`, why, "hive-mcp audit --online"),
  );
}

async function askOsv(servers: PackageServer[], { releases, advisories, findings }: LookUps): Promise<void> {
  const { lookUpAdvisories } = await import("../../ecosystems/osv.node.ts");
  // A date after a `+` only keeps npx's caches apart.
  const versionOf = (server: PackageServer) =>
    releases.get(server)?.version ?? (server.pinned === "no" ? "" : (server.package.version ?? "").replace(/\+.*/, ""));
  const answer = await lookUpAdvisories(
    servers.map((server) => ({ ...server.package, version: versionOf(server) })),
    BRIEFLY,
  );
  if (answer.status !== "found") {
    const why = "So only the malware that the index names was looked for.";
    findings.push(incomplete(`OSV could not be reached: ${answer.reason}`, why, "hive-mcp audit"));
    return;
  }
  for (const server of servers) {
    const found = answer.advisories.filter(
      (one) => one.package === server.package.name && one.version === versionOf(server),
    );
    // Most packages have had a flaw in some old release, so without a version only malware counts.
    advisories.set(server, versionOf(server) ? found : found.filter(isMalware));
  }
}

/** Asks OSV, and with `online` the package registries too. A private package's name is not sent to OSV. */
export async function lookUp(all: AuditedServer[], folders: string[], online = false): Promise<LookUps> {
  const found = noLookUps();
  const servers = all.filter((server): server is PackageServer =>
    Boolean(server.package && ADAPTERS[server.package.ecosystem].osvName && !server.hasOwnRegistry),
  );
  if (online && servers.length > 0) await askRegistries(servers, found);
  const scopes = privateScopes(folders);
  const published = servers.filter(({ package: { name } }) => !scopes.includes(name.split("/")[0] ?? ""));
  if (published.length > 0) await askOsv(published, found);
  return found;
}
