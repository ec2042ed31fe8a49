import { type Finding, FindingError, findingsOf } from "../../findings/finding.ts";
import { commandLine } from "../../launch/shell.ts";
import { type InstalledServer, knownListing } from "../../local/servers/servers.ts";
import type { KnownListing } from "../../local/state/installation.ts";
import type { SourceContext } from "../source.ts";
import { ConfinedSource } from "./confined-source.ts";
import { wouldStartHubsForEver } from "./loops.ts";
import { ServerSource } from "./server-source.ts";
import type { Timing } from "./upstream.ts";

export interface PooledServer {
  server: InstalledServer;
  source: ServerSource;
  /** Why no agent gets it, though it is enabled. */
  refusal?: { reason: "withdrawn" | "policy" | "damaged" | "needs_sync" | "loop" } & Pick<Finding, "what" | "fix">;
}

/** When any of this changes, the running process is no longer the one that the user wants. */
const identityOf = ({
  server: { folder, manifest, transport, values, overrides, enabled, confinement },
  refusal,
}: Omit<PooledServer, "source">) =>
  JSON.stringify([folder, manifest[transport], manifest.hive, values, overrides, enabled, confinement, refusal]);

function checkUsable(server: InstalledServer): Pick<PooledServer, "refusal"> & { known?: KnownListing } {
  if (server.withdrawn) {
    const what = `It was withdrawn from the registry: ${server.withdrawn}`;
    return { refusal: { reason: "withdrawn", what, fix: commandLine("remove", server.name) } };
  }
  if (server.policyRefusal) {
    const { what, fix } = server.policyRefusal;
    return { refusal: { reason: "policy", what, fix } };
  }
  if (wouldStartHubsForEver(server)) {
    const what = "It starts a hub, and this hub was itself started as a server";
    return { refusal: { reason: "loop", what, fix: commandLine("remove", server.name) } };
  }
  try {
    if (server.kind === "damaged") throw new FindingError(server.faults);
    return { known: server.enabled ? knownListing(server) : undefined };
  } catch (cause) {
    const [{ file, what, fix }] = findingsOf(cause) as [Finding];
    const reason = server.kind === "damaged" && server.needsSync ? "needs_sync" : "damaged";
    return { refusal: { reason, what: file ? `${file}: ${what}` : what, fix } };
  }
}

/** One source for each server of the machine, or of one project, which every agent that selects it shares. */
export class Pool {
  servers: PooledServer[] = [];
  readonly #context: SourceContext;
  readonly #timing: Timing;

  constructor(context: SourceContext, timing: Timing) {
    this.#context = context;
    this.#timing = timing;
  }

  /** Takes the servers as they are now. Those that are unchanged keep running. */
  update(servers: InstalledServer[]): void {
    const before = new Map(this.servers.map((pooled) => [pooled.server.name, pooled]));
    this.servers = servers.map((server) => {
      const { known, refusal } = checkUsable(server);
      const kept = before.get(server.name);
      if (!kept || identityOf(kept) !== identityOf({ server, refusal })) {
        const Source = server.manifest.permissions ? ConfinedSource : ServerSource;
        return { server, refusal, source: new Source(server, known, this.#context, this.#timing) };
      }
      before.delete(server.name);
      kept.source.update(known);
      return { server, refusal, source: kept.source };
    });
    for (const { source } of before.values()) void source.close();
  }
}
