import { toolsDigest } from "../contract/digest.node.ts";
import { firstSentence } from "../findings/text.ts";
import type { Contract, IndexEntry, Manifest, RegistryIndex, ToolSummary } from "../formats/types.ts";
import { isRequired } from "../launch/credentials.ts";
import { pinManifest } from "../launch/pin.ts";
import { publishLaunch } from "../launch/published.ts";
import { withdrawalOf } from "../launch/withdrawal.ts";
import { wordListsOf } from "../search/vocabulary.ts";
import { launchDigest } from "./launch-digest.ts";
import type { Catalog, CatalogEntry } from "./load.ts";

export function buildIndex({ entries, skills, packs, taxonomy }: Catalog): RegistryIndex {
  return {
    format_version: 1,
    servers: Object.fromEntries(entries.map((entry) => [entry.manifest.name, indexEntry(entry)])),
    skills: Object.fromEntries(skills.map((skill) => [skill.name, skill])),
    packs,
    ...wordListsOf(taxonomy),
  };
}

/** One line for each server: small for the clients that parse it at every command, and still a readable diff. */
export function indexText({ format_version, servers, ...rest }: RegistryIndex): string {
  const member = ([key, value]: [string, unknown]) => `${JSON.stringify(key)}:${JSON.stringify(value)}`;
  const members = [
    member(["format_version", format_version]),
    `"servers":{\n${Object.entries(servers).map(member).join(",\n")}\n}`,
    ...Object.entries(rest).map(member),
  ];
  return `{\n${members.join(",\n")}\n}\n`;
}

export function indexEntry(entry: Omit<CatalogEntry, "folder">): IndexEntry {
  const { manifest, contract, history } = entry;
  const { $schema: _schema, stdio: _stdio, http: _http, sse: _sse, unix: _unix, ...described } = manifest;
  const profiles = [...new Set([...(manifest.hive?.profiles ?? []), ...(manifest.suggested_for ?? [])])];
  const downloads = history?.downloads?.at(-1);
  return {
    ...described,
    ...publishLaunch(pinManifest(manifest, contract?.package), history?.advisories),
    // Hive asks for a credential only when this is spelt out.
    ...(manifest.credentials && {
      credentials: manifest.credentials.map((credential) => ({ ...credential, required: isRequired(credential) })),
    }),
    ...(profiles.length > 0 && { hive: { ...manifest.hive, profiles } }),
    ...(contract && recordedFacts(manifest, contract)),
    ...(history?.advisories?.length ? { advisories: history.advisories } : {}),
    ...(downloads && { weekly_downloads: downloads.weekly }),
    health: publishedHealth(entry),
    last_checked_at: history?.last_checked_at ?? null,
    last_validated_at: history?.last_validated_at ?? null,
  };
}

function recordedFacts(manifest: Manifest, contract: Contract): Partial<IndexEntry> {
  const written = new Map(manifest.tools.map((tool) => [tool.name, tool]));
  const tools = contract.tools.map(
    ({ name, description = "" }): ToolSummary => ({
      name,
      description: written.get(name)?.description ?? firstSentence(description),
      ...(written.get(name)?.read_only && { read_only: true }),
    }),
  );
  return {
    tools,
    ...(contract.package && { package: contract.package }),
    mcp_protocol_version: contract.protocol_version,
    tools_digest: toolsDigest(contract),
    token_cost: contract.tokens.total,
    ...(contract.observed && { observed: contract.observed }),
  };
}

function publishedHealth({ manifest, contract, history }: Omit<CatalogEntry, "folder">): IndexEntry["health"] {
  if (manifest.withdrawn) return { state: "unchecked", reason: "A withdrawn entry is not probed." };
  if (!history) return { state: "unchecked", reason: "It has not been probed yet." };
  // Malware can start and list its tools, but must never read as passing.
  const malware = withdrawalOf(history);
  if (malware) return { state: "unchecked", reason: malware };
  const { state, code, reason } = history.health;
  if (state !== "unchecked" && history.launch_digest !== launchDigest(manifest, contract)) {
    return { state: "unchecked", reason: "Its launch has changed since the last probe." };
  }
  return { state, ...(code && { code }), ...(reason && { reason }) };
}
