import { isObject, mapValues } from "../../formats/json-value.ts";
import type { IndexEntry, RegistryIndex } from "../../formats/types.ts";
import { TRANSPORTS } from "../../launch/blocks.ts";

const itemsOf = (list: unknown): unknown[] => (Array.isArray(list) ? list : []);
const textOr = (value: unknown, fallback: string): string => (typeof value === "string" ? value : fallback);
const withText = (list: unknown, key: string) =>
  itemsOf(list).filter((item): item is Record<string, unknown> => isObject(item) && typeof item[key] === "string");

const TEXT_LISTS = ["use_cases", "tags", "categories", "prerequisites", "supported_os", "suggested_for", "triggers"];

const NULLABLE = ["last_checked_at", "last_validated_at"];

const isText = (value: unknown): boolean => typeof value === "string";

const textsOf = (list: unknown): unknown[] => itemsOf(list).filter(isText);
const textListsOf = (lists: unknown) => (isObject(lists) ? mapValues(lists, textsOf) : undefined);

function normalizeTextLists(record: Record<string, unknown>, keys: string[]): Record<string, unknown> {
  for (const key of keys) {
    const list = record[key];
    if (key in record) record[key] = (Array.isArray(list) ? list : [list]).filter(isText);
  }
  return record;
}

/** A null crashes Hive where an absent field does not. */
export function withoutNulls(record: object): Record<string, unknown> {
  const copy: Record<string, unknown> = { ...record };
  for (const key in copy) if (copy[key] === null) delete copy[key];
  return copy;
}

/** A number in a launch is taken as its text. A block whose parts are of another kind is no launch. */
function usableBlock(stored: unknown): object | undefined {
  if (!isObject(stored)) return undefined;
  const block = withoutNulls(stored);
  const { command = "", url = "", args = [], env = {}, headers = {} } = block;
  if (typeof command !== "string" || typeof url !== "string") return undefined;
  if (!Array.isArray(args) || !isObject(env) || !isObject(headers)) return undefined;
  if ("args" in block) block.args = args.map(String);
  if ("env" in block) block.env = mapValues(withoutNulls(env), String);
  if ("headers" in block) block.headers = mapValues(withoutNulls(headers), String);
  return block;
}

/** What cannot be read permits nothing. */
const usablePermissions = (stored: unknown): object =>
  mapValues(isObject(stored) ? stored : {}, (list, key) =>
    list === "any" && key !== "blocked" ? list : textsOf(list),
  );

function described(item: Record<string, unknown>): object {
  if (isText(item.description) && !Object.values(item).includes(null)) return item;
  const fields = withoutNulls(item);
  fields.description = textOr(fields.description, "");
  return fields;
}

/** A copy with what every reader relies on. An index that was written for Hive alone has only a few of our fields. */
export const usableEntry = (name: string, stored: object): IndexEntry => normalizeEntry(name, { ...stored });

function normalizeEntry(name: string, entry: Record<string, unknown>): IndexEntry {
  for (const key in entry) if (entry[key] === null && !NULLABLE.includes(key)) delete entry[key];
  for (const key of NULLABLE) entry[key] ??= null;
  for (const key of TRANSPORTS) if (key in entry) entry[key] = usableBlock(entry[key]);
  normalizeTextLists(entry, TEXT_LISTS);

  const blocks = TRANSPORTS.filter((transport) => entry[transport]);
  const { supported, default: preferred } = isObject(entry.transport)
    ? entry.transport
    : ({} as Record<string, unknown>);
  const tools = itemsOf(entry.tools).map((tool) => (typeof tool === "string" ? { name: tool } : tool));
  entry.name = name;
  entry.display_name = textOr(entry.display_name, name);
  entry.version = textOr(entry.version, "0.0.0");
  entry.description = textOr(entry.description, "");
  entry.status = textOr(entry.status, "community");
  entry.transport = {
    supported: Array.isArray(supported) ? supported : blocks,
    default: textOr(preferred, blocks[0] ?? "stdio"),
  };
  entry.tools = withText(tools, "name").map(described);
  if (!isObject(entry.health) || typeof entry.health.state !== "string") entry.health = { state: "unchecked" };
  if ("credentials" in entry) entry.credentials = withText(entry.credentials, "env_var").map(described);
  if (withText([entry.also_needs], "how").length === 0) delete entry.also_needs;
  if ("permissions" in entry) entry.permissions = usablePermissions(entry.permissions);
  if ("examples" in entry) entry.examples = withText(entry.examples, "tool");
  if ("observed" in entry) entry.observed = { at_start: [], in_calls: [], ...textListsOf(entry.observed) };
  if ("advisories" in entry) entry.advisories = withText(entry.advisories, "id");
  if ("hive" in entry) entry.hive = isObject(entry.hive) ? normalizeTextLists({ ...entry.hive }, ["profiles"]) : {};
  return entry as unknown as IndexEntry;
}

/**
 * It is lenient, so that the index of a newer registry works: unknown fields, values and format versions all pass.
 * It changes the value, since copying every entry of a large index takes as long as parsing it.
 */
export function usableIndex(value: unknown): RegistryIndex | undefined {
  if (!isObject(value) || !isObject(value.servers)) return undefined;
  for (const [name, entry] of Object.entries(value.servers)) {
    if (isObject(entry)) normalizeEntry(name, entry);
    else delete value.servers[name];
  }
  return {
    ...value,
    synonyms: itemsOf(value.synonyms).map(textsOf),
    everyday_words: textListsOf(value.everyday_words),
    products: textListsOf(value.products),
    packs: withText(value.packs, "name").filter(({ servers }) => Array.isArray(servers)),
  } as unknown as RegistryIndex;
}
