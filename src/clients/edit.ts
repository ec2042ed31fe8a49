import { canonicalJson } from "../contract/canonical.ts";
import { FindingError } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { getOwnProperty, isObject } from "../formats/json-value.ts";
import { CONFIG_CLIENTS, type ConfigClientId } from "./clients.ts";
import { type Config, parseConfig, unusableConfig } from "./config-text.ts";
import { patchJson } from "./edit-json.ts";
import { setTomlTable } from "./edit-toml.ts";
import type { ClientEntry } from "./entries.ts";
import type { Input } from "./server-config.ts";

/** A client's config as it is saved, with any byte-order mark. `file` names it in findings. */
export interface ConfigText {
  client: ConfigClientId;
  file: string;
  text: string;
}

const BYTE_ORDER_MARK = /^\ufeff/;

function read({ client, file, text }: ConfigText): { config: Config; servers: Config; inputs: unknown[] } {
  const { format, rootKey, prompts } = CONFIG_CLIENTS[client];
  const config = parseConfig(text.replace(BYTE_ORDER_MARK, ""), format, file);
  const servers = config[rootKey] ?? {};
  const inputs = (prompts && config.inputs) || [];
  if (!isObject(servers)) throw unusableConfig(file, `"${rootKey}" does not hold servers by name`);
  if (!Array.isArray(inputs)) throw unusableConfig(file, '"inputs" is not a list');
  return { config, servers, inputs };
}

/** What the config holds under a server's name. Throws a `FindingError` when it does not parse. */
export const entryIn = (config: ConfigText, name: string): unknown => getOwnProperty(read(config).servers, name);

/** A server's inputs are named after it. One that something else in the file has come to use stays. */
function withInputs(inputs: unknown[], name: string, wanted: Input[], servers: Config): unknown[] {
  const idOf = (input: unknown) => (isObject(input) ? String(input.id) : "");
  const used = canonicalJson(servers);
  const kept = inputs.filter(
    (input) => !idOf(input).startsWith(`${name}.`) || used.includes(`\${input:${idOf(input)}}`),
  );
  return [...kept, ...wanted.filter(({ id }) => !kept.some((input) => idOf(input) === id))];
}

/**
 * The config's text with one server's entry set, or removed when there is no `entry`. Everything else stays as it is
 * written. Throws a `FindingError` when the text does not parse, or the result would not read back as meant.
 */
export function editConfig(source: ConfigText, name: string, entry?: ClientEntry, wantedInputs: Input[] = []): string {
  const { format, rootKey } = CONFIG_CLIENTS[source.client];
  const before = read(source);
  if (!entry && getOwnProperty(before.servers, name) === undefined) return source.text;
  const { [name]: _old, ...others } = before.servers;
  const servers = entry ? { ...others, [name]: entry } : others;
  const inputs = withInputs(before.inputs, name, wantedInputs, servers);
  const meant = { ...before.config, [rootKey]: servers, ...(inputs.length + before.inputs.length > 0 && { inputs }) };
  if (canonicalJson(meant) === canonicalJson(before.config)) return source.text;

  const body = source.text.replace(BYTE_ORDER_MARK, "");
  const edited =
    format === "toml" ? setTomlTable(body, [rootKey, name], entry) : patchJson(body, [], before.config, meant);
  const text = source.text.slice(0, source.text.length - body.length) + edited;
  if (readsAs({ ...source, text }, meant)) return text;
  const cause = format === "toml" ? `"${rootKey}" is an inline table` : "a key is written twice";
  throw unusableConfig(source.file, `The entry ${quoted(name)} cannot be changed alone, as happens when ${cause}`);
}

function readsAs(edited: ConfigText, meant: Config): boolean {
  try {
    const { config, servers } = read(edited);
    return canonicalJson({ ...config, [CONFIG_CLIENTS[edited.client].rootKey]: servers }) === canonicalJson(meant);
  } catch (cause) {
    if (cause instanceof FindingError) return false;
    throw cause;
  }
}
