import { asWarning, type Finding, FindingError } from "../../findings/finding.ts";
import { counted, firstSentence, oneLine, truncate } from "../../findings/text.ts";
import { shownPath } from "../../formats/files.node.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import { isRequired } from "../../launch/credentials.ts";
import { NEED_LABELS, needsOf, stepsByHand } from "../../launch/needs.ts";
import { nativeEntry } from "../../launch/published.ts";
import { reachLines, reachOf } from "../../launch/reach.ts";
import { commandLine } from "../../launch/shell.ts";
import { withdrawalOf } from "../../launch/withdrawal.ts";
import { ago } from "../../local/age.ts";
import { clientRecordsOf } from "../../local/clients/records.ts";
import { confinementFields, confinementOf } from "../../local/confine/status.ts";
import { loadIndex } from "../../local/index/source.ts";
import { indexFlag } from "../../local/index-flag.ts";
import { findServer, notListed } from "../../local/servers/find.ts";
import { withoutSecrets } from "../../local/servers/secrets.ts";
import {
  type InstalledServer,
  indexOf,
  isUnlisted,
  knownListing,
  newInstance,
  registryServer,
} from "../../local/servers/servers.ts";
import { entryStatusFindings } from "../../local/servers/status.ts";
import { readServers } from "../../local/servers/store.ts";
import { registryHealth, shownLaunch, summaryOf } from "../../local/servers/summary.ts";
import { indexAddress, shownAddress } from "../../local/state/config.ts";
import { type Outcome, withFindings } from "../outcome.ts";
import { table } from "../table.ts";

interface Options {
  agents?: string;
  index?: string;
}

function installedAs(name: string, index: string | undefined): InstalledServer | undefined {
  const server = findServer(name);
  return index === undefined || (server && indexOf(server) === indexAddress(index)) ? server : undefined;
}

/** The server as it would be once installed. */
async function listedAs(name: string, address: string | undefined, findings: Finding[]): Promise<InstalledServer> {
  const index = await loadIndex({ index: address });
  const entry = index.entry(name);
  if (!entry) throw new FindingError([...index.findings, notListed(index, name)]);
  findings.push(...index.findings);
  const source = { index: index.address, release: entry, transport: nativeEntry(entry).transport.default };
  return {
    ...registryServer(newInstance(name), source),
    packageVersion: null,
    latest: entry,
    withdrawn: withdrawalOf(entry),
  };
}

export async function run(name: string, options: Options): Promise<Outcome> {
  const findings: Finding[] = [];
  const installed = installedAs(name, options.index);
  const server = installed ?? (await listedAs(name, options.index, findings));
  if (server.kind === "damaged") throw new FindingError(server.faults);
  const standing =
    server.kind === "registry"
      ? entryStatusFindings({ ...(server.latest ?? server.manifest), withdrawn: server.withdrawn }, Boolean(installed))
      : [];
  findings.push(...standing.map(asWarning));

  const used =
    options.agents === undefined
      ? undefined
      : (await import("../../local/agent-servers.ts")).agentsUsing(options.agents, name, [
          ...readServers().filter((other) => other.name !== name || server.project),
          server,
        ]);
  const agents = used?.agents.map(({ name, folder }) => ({ name, folder }));
  const facts = withoutSecrets(server, {
    ...factsOf(server, Boolean(installed)),
    ...confinementFields(await confinementOf(server)),
    agents,
  });
  return withFindings([...findings, ...(used?.findings ?? [])], facts, () => describe(facts));
}

function factsOf(server: InstalledServer, installed: boolean) {
  const { name, manifest, values, transport, health } = server;
  const index = isUnlisted(server) ? undefined : indexOf(server);
  const tools = (installed && knownListing(server)?.tools) || manifest.tools || [];
  const needs = needsOf(manifest);
  return {
    ...summaryOf(server),
    ...(!installed && { status: server.withdrawn ? "withdrawn" : "available", enabled: false }),
    installed,
    description: manifest.description ?? "",
    launch: manifest[transport] && shownLaunch(server),
    package: manifest.package,
    repository: manifest.repository,
    license: manifest.license,
    index: index && shownAddress(index),
    install: installed || server.withdrawn ? undefined : commandLine("install", name, ...indexFlag(index)),
    registry_health: server.kind === "registry" ? registryHealth(server.latest ?? manifest) : undefined,
    last_error: health.reason,
    security_sensitive: server.kind !== "registry" || isUnlisted(server) || Boolean(manifest.security_sensitive),
    untrusted_output: Boolean(manifest.untrusted_output),
    profiles: manifest.hive?.profiles ?? [],
    needs: server.kind === "registry" ? needs.kind : undefined,
    reach: server.kind === "registry" && !server.withdrawn ? reachOf(manifest) : undefined,
    examples: (manifest.examples ?? []).map(({ tool, arguments: input = {} }) => ({ tool, arguments: input })),
    setup_steps: stepsByHand(needs),
    prerequisites: manifest.prerequisites ?? [],
    credentials: (manifest.credentials ?? []).map((credential) => ({
      env_var: credential.env_var,
      required: isRequired(credential),
      set: Boolean(getOwnProperty(values, credential.env_var)),
      help_url: credential.help_url,
    })),
    clients: installed ? clientRecordsOf(server) : [],
    tools: tools.map(({ name, description = "" }) => ({ name, description: firstSentence(description) })),
  };
}

function describe(
  facts: ReturnType<typeof factsOf> & ReturnType<typeof confinementFields> & { agents?: { folder: string }[] },
): string {
  const { name, version, latest_version, installed, last_health_check_at: checked, tools, agents } = facts;
  const other = latest_version && latest_version !== version && `the index has ${latest_version}`;
  const joined = (...parts: unknown[]) => parts.filter(Boolean).join(", ");
  const rows = [
    ["Version", version !== "0.0.0" && joined(version, facts.pinned && "pinned", other)],
    ["Status", facts.status],
    ["Tier", facts.tier],
    ["Health", installed && joined(facts.health, checked && `checked ${ago(checked)}`, facts.last_error)],
    ["Registry", facts.registry_health],
    ["Last used", facts.last_used_at && ago(facts.last_used_at)],
    ["Launch", facts.launch && `${facts.transport}: ${facts.launch}`],
    ["Source", joined(facts.repository, facts.license)],
    ["Index", facts.index],
    ["Entry", facts.entry],
    ["Project", facts.project],
    ["Caution", joined(facts.security_sensitive && "security-sensitive", facts.untrusted_output && "untrusted output")],
    [
      "Sandbox",
      facts.confined
        ? "confined when hive-mcp starts it"
        : facts.not_confined_reason && `not confined: ${facts.not_confined_reason}`,
    ],
    ["Profiles", joined(...facts.profiles)],
    ["Setup", facts.needs && NEED_LABELS[facts.needs]],
    ...[...facts.setup_steps, ...facts.prerequisites].map((need) => ["Needs", need]),
    ...facts.credentials.map(({ env_var, required, set, help_url }) => [
      "Credential",
      joined(env_var, required ? "required" : "optional", set ? "set" : "not set", help_url),
    ]),
    // The sandbox's row already says that it is not confined.
    ...(facts.reach ? reachLines(facts.reach).filter(([label]) => label !== "Reach") : []),
    ...facts.examples.map(({ tool, arguments: input }) => [
      "Example",
      truncate(`${tool} ${JSON.stringify(input)}`, 120),
    ]),
    ...facts.clients.map(({ client, file }) => ["Client", `${client}, in ${file}`]),
    ["Agents", agents && (joined(...agents.map(({ folder }) => shownPath(folder))) || "none")],
    ["Install", facts.install],
  ].filter((row): row is string[] => Boolean(row[1]));
  const toolRows = tools.map((tool) => [tool.name, truncate(tool.description, 90)]);
  const toolText =
    tools.length > 0 ? `${counted(tools.length, "tool")}:\n${table(toolRows, "  ")}` : "No tools are known.";
  return [oneLine([name, facts.description].filter(Boolean).join(": ")), table(rows, "  "), toolText].join("\n\n");
}
