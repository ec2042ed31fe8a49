import { isObject, mapValues } from "../../formats/json-value.ts";
import type { IndexEntry, RegistryIndex } from "../../formats/types.ts";
import { TRANSPORTS } from "../../launch/blocks.ts";

const itemsOf = (list: unknown): unknown[] => (Array.isArray(list) ? list : []);
const textOr = (value: unknown, fallback: string): string => (typeof value === "string" ? value : fallback);
const withText = (list: unknown, key: string) =>
  itemsOf(list).filter((item): item is Record<string, unknown> => isObject(item) && typeof item[key] === "string");

const TEXT_LISTS = ["tags", "categories", "prerequisites", "supported_os", "suggested_for", "triggers"];

function withTextLists(record: Record<string, unknown>, keys: string[]): Record<string, unknown> {
  const isTextList = (value: unknown) => Array.isArray(value) && value.every((item) => typeof item === "string");
  const odd = keys.filter((key) => key in record && !isTextList(record[key]));
  const mended = odd.map((key) => [key, [record[key]].flat().filter((item) => typeof item === "string")]);
  return odd.length > 0 ? { ...record, ...Object.fromEntries(mended) } : record;
}

/** Fills in what every reader relies on. An index that was written for Hive alone has only a few of our fields. */
export function usableEntry(name: string, stored: object): IndexEntry {
  // A null crashes Hive where an absent field does not.
  const entry = Object.fromEntries(Object.entries(stored).filter(([, value]) => value !== null));
  const blocks = TRANSPORTS.filter((transport) => isObject(entry[transport]));
  const transport = isObject(entry.transport) ? entry.transport : {};
  const preferred = textOr(transport.default, blocks[0] ?? "stdio");
  return {
    last_checked_at: null,
    last_validated_at: null,
    ...withTextLists(entry, TEXT_LISTS),
    name,
    display_name: textOr(entry.display_name, name),
    version: textOr(entry.version, "0.0.0"),
    description: textOr(entry.description, ""),
    status: textOr(entry.status, "community"),
    transport: { supported: Array.isArray(transport.supported) ? transport.supported : blocks, default: preferred },
    tools: withText(entry.tools, "name").map((tool) => ({ ...tool, description: textOr(tool.description, "") })),
    health: isObject(entry.health) && typeof entry.health.state === "string" ? entry.health : { state: "unchecked" },
    ...("credentials" in entry && { credentials: withText(entry.credentials, "env_var") }),
    ...("advisories" in entry && { advisories: withText(entry.advisories, "id") }),
    ...("hive" in entry && { hive: isObject(entry.hive) ? withTextLists(entry.hive, ["profiles"]) : {} }),
  } as IndexEntry;
}

/** Lenient, so that a newer registry's index works: unknown fields, values and format versions all pass. */
export function usableIndex(value: unknown): RegistryIndex | undefined {
  if (!isObject(value) || !isObject(value.servers)) return undefined;
  const listed = Object.entries(value.servers).filter((pair): pair is [string, object] => isObject(pair[1]));
  return {
    ...value,
    servers: mapValues(Object.fromEntries(listed), (entry, name) => usableEntry(name, entry)),
    packs: withText(value.packs, "name").filter(({ servers }) => Array.isArray(servers)),
  } as unknown as RegistryIndex;
}
