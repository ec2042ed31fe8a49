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

/** A null crashes Hive where an absent field does not. */
export const withoutNulls = (record: object): Record<string, unknown> =>
  Object.fromEntries(Object.entries(record).filter(([, value]) => value !== null));

/** A number in a launch is taken as its text. A block whose parts are of another kind is no launch. */
function usableBlock(stored: unknown): object | undefined {
  if (!isObject(stored)) return undefined;
  const block = withoutNulls(stored);
  const { command = "", url = "", args = [], env = {}, headers = {} } = block;
  if (typeof command !== "string" || typeof url !== "string") return undefined;
  if (!Array.isArray(args) || !isObject(env) || !isObject(headers)) return undefined;
  const texts = (record: object) => mapValues(withoutNulls(record), String);
  const parts = Object.entries({ args: args.map(String), env: texts(env), headers: texts(headers) });
  return { ...block, ...Object.fromEntries(parts.filter(([key]) => key in block)) };
}

const described = (item: object) => {
  const fields = withoutNulls(item);
  return { ...fields, description: textOr(fields.description, "") };
};

/** Fills in what every reader relies on. An index that was written for Hive alone has only a few of our fields. */
export function usableEntry(name: string, stored: object): IndexEntry {
  const entry = withoutNulls(stored);
  for (const key of TRANSPORTS) if (key in entry) entry[key] = usableBlock(entry[key]);
  const blocks = TRANSPORTS.filter((transport) => entry[transport]);
  const tools = itemsOf(entry.tools).map((tool) => (typeof tool === "string" ? { name: tool } : tool));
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
    tools: withText(tools, "name").map(described),
    health: isObject(entry.health) && typeof entry.health.state === "string" ? entry.health : { state: "unchecked" },
    ...("credentials" in entry && { credentials: withText(entry.credentials, "env_var").map(described) }),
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
