import { asWarning } from "../../findings/finding.ts";
import { byCodeUnit, oneLine, truncate } from "../../findings/text.ts";
import { withdrawalOf } from "../../launch/withdrawal.ts";
import { confinementFields, confinementOf } from "../../local/confine/status.ts";
import { serversHere } from "../../local/project/servers.ts";
import { damageOf, indexOf } from "../../local/servers/servers.ts";
import { readServers } from "../../local/servers/store.ts";
import { summaryOf } from "../../local/servers/summary.ts";
import { type Outcome, withFindings } from "../outcome.ts";
import { table } from "../table.ts";

interface Options {
  available?: boolean;
  index?: string;
}

export const run = (options: Options): Promise<Outcome> =>
  options.available ? listAvailable(options.index) : listInstalled();

async function listInstalled(): Promise<Outcome> {
  const installed = serversHere().sort((a, b) => byCodeUnit(a.name, b.name));
  const servers = await Promise.all(
    installed.map(async (server) => ({ ...summaryOf(server), ...confinementFields(await confinementOf(server)) })),
  );
  const rows = servers.map((server) => {
    const { name, version, status, health, tier, transport, pinned, deprecated, latest_version } = server;
    const other = latest_version && latest_version !== version && `index has ${latest_version}`;
    const notes = [
      server.project && "this project's",
      server.entry && `uses ${server.entry}`,
      server.confined !== null && (server.confined ? "confined" : "not confined"),
      pinned && "pinned",
      deprecated && "deprecated",
      other,
    ]
      .filter(Boolean)
      .join(", ");
    return [name, version === "0.0.0" ? "-" : version, status, health, tier, transport, notes];
  });
  const faults = installed.flatMap((server) =>
    server.kind === "damaged" && server.needsSync ? server.faults.map(asWarning) : damageOf(server),
  );
  return withFindings(faults, { servers }, () =>
    rows.length > 0
      ? table([["NAME", "VERSION", "STATUS", "HEALTH", "TIER", "TRANSPORT", ""], ...rows])
      : "No server is installed. Find one with: hive-mcp search QUERY",
  );
}

async function listAvailable(address: string | undefined): Promise<Outcome> {
  const index = await (await import("../../local/index/source.ts")).loadIndex({ index: address });
  const mine = readServers().filter((server) => indexOf(server) === index.address);
  const installed = new Set(mine.map(({ manifest }) => manifest.name));
  const { servers: entries, packs = [] } = index.read();
  const servers = Object.values(entries)
    .sort((a, b) => byCodeUnit(a.name, b.name))
    .map((entry) => ({ ...entry, withdrawn: withdrawalOf(entry) }))
    .map(({ name, version, withdrawn, deprecated, health, status, description }) => ({
      name,
      version,
      status: withdrawn ? "withdrawn" : installed.has(name) ? "installed" : deprecated ? "deprecated" : "available",
      health: health.state,
      tier: status,
      description,
    }));
  const text = () => {
    const rows = servers.map((server) =>
      Object.values({ ...server, description: truncate(oneLine(server.description), 60) }),
    );
    const packRows = packs.map(({ name, servers }) => [name, servers.join(", ")]);
    const packTable = packs.length > 0 ? `\n\n${table([["PACK", "SERVERS"], ...packRows])}` : "";
    return table([["NAME", "VERSION", "STATUS", "HEALTH", "TIER", "DESCRIPTION"], ...rows]) + packTable;
  };
  return withFindings(index.findings, { servers, packs }, text);
}
