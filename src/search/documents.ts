import { adapterOfRunner, ECOSYSTEMS } from "../ecosystems/adapters.ts";
import { firstSentence, truncate } from "../findings/text.ts";
import type { HealthState, IndexEntry, RegistryIndex, SkillEntry, Transport } from "../formats/types.ts";
import { blocksOf, type Launchable } from "../launch/blocks.ts";
import { type Need, needsCredentials, needsOf } from "../launch/needs.ts";
import { needsNoNetwork } from "../launch/permissions.ts";
import { nativeEntry } from "../launch/published.ts";
import { withdrawalOf } from "../launch/withdrawal.ts";

/** An adapter's `runtime.id`, `remote` or `other`. */
export type Runtime = string;

/** What is searched, filtered and shown of one server or skill. Plain JSON, so that a page can fetch it. */
export interface SearchDocument {
  kind: "server" | "skill";
  name: string;
  display_name: string;
  description: string;
  use_cases?: string[];
  tags: string[];
  categories: string[];
  /** Each tool's name and the start of its description. */
  tools: [name: string, summary: string][];
  /** The package or image that it runs, as `install` names it: perhaps with a version. */
  package?: string;
  transports: Transport[];
  runtime: Runtime;
  /** Left out, it is "nothing". */
  needs?: Need;
  /** True for a key or a sign-in. */
  needs_credentials: boolean;
  /** Set when its `permissions` declare no host. */
  no_network?: true;
  tier?: IndexEntry["status"];
  /** A skill has none. */
  health?: HealthState;
  /** Set for a withdrawn entry too. */
  deprecated?: true;
  /** Set for known malware too. */
  withdrawn?: true;
  token_cost?: number;
  weekly_downloads?: number;
  last_validated_at?: string;
}

const SUMMARY_LENGTH = 160;

const summaryOf = (description = ""): string =>
  description.length <= SUMMARY_LENGTH
    ? description
    : truncate(firstSentence(description.slice(0, 400)), SUMMARY_LENGTH);

function runtimeOf(launch: Launchable): Runtime {
  const commands = blocksOf(launch).map(([, { command = "" }]) => command);
  const packaged = commands.map((command) => adapterOfRunner(command)?.runtime.id).find(Boolean);
  return packaged ?? (launch[launch.transport.default]?.command ? "other" : "remote");
}

export function serverDocument(entry: IndexEntry): SearchDocument {
  const launch = nativeEntry(entry);
  const needs = needsOf(entry).kind;
  return {
    kind: "server",
    name: entry.name,
    display_name: entry.display_name ?? entry.name,
    description: entry.description ?? "",
    use_cases: entry.use_cases,
    tags: entry.tags ?? [],
    categories: entry.categories ?? [],
    tools: (entry.tools ?? []).map(({ name, description }) => [name, summaryOf(description)]),
    package: ECOSYSTEMS.map((ecosystem) => entry.install?.[ecosystem]).find(Boolean) ?? undefined,
    transports: launch.transport.supported,
    runtime: runtimeOf(launch),
    needs,
    needs_credentials: needsCredentials(needs),
    no_network: needsNoNetwork(entry) && entry.health?.code !== "PROBE_UNDECLARED_HOST" ? true : undefined,
    tier: entry.status,
    health: entry.health?.state ?? "unchecked",
    deprecated: entry.deprecated || withdrawalOf(entry) ? true : undefined,
    withdrawn: withdrawalOf(entry) ? true : undefined,
    token_cost: entry.token_cost,
    weekly_downloads: entry.weekly_downloads,
    last_validated_at: entry.last_validated_at ?? undefined,
  };
}

export function skillDocument({ name, description, tags = [], category, runtime }: SkillEntry): SearchDocument {
  return {
    kind: "skill",
    name,
    display_name: name,
    description,
    tags,
    categories: category ? [category] : [],
    tools: [],
    transports: [],
    runtime: runtime ? ({ "python-script": "python", "node-script": "node" } as const)[runtime] : "other",
    needs_credentials: false,
  };
}

/** Lets search rank something that is no entry, such as a tool or a section of the docs. */
export const plainDocument = (
  fields: Pick<SearchDocument, "name" | "display_name" | "description"> & Partial<SearchDocument>,
): SearchDocument => ({
  kind: "server",
  tags: [],
  categories: [],
  tools: [],
  transports: [],
  runtime: "other",
  needs_credentials: false,
  ...fields,
});

export const searchDocuments = ({
  servers,
  skills = {},
}: Pick<RegistryIndex, "servers" | "skills">): SearchDocument[] => [
  ...Object.values(servers).map(serverDocument),
  ...Object.values(skills).map(skillDocument),
];
