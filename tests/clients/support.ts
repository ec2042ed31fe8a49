import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { execa } from "execa";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { indexEntry } from "../../src/catalog/index.ts";
import { manifestOf } from "../support/registry.ts";

export const entryOf = (name, fields = {}, contract = undefined) =>
  indexEntry({ manifest: manifestOf(name, fields), contract });

export const indexOf = (...entries) => ({
  format_version: 1,
  servers: Object.fromEntries(entries.map((entry) => [entry.name, entry])),
});

export const credential = (env_var, fields = {}) => ({
  id: env_var.toLowerCase(),
  env_var,
  description: `Your ${env_var}`,
  ...fields,
});

export const remoteFields = (transport, block) => ({
  install: undefined,
  stdio: undefined,
  transport: { supported: [transport], default: transport },
  [transport]: block,
});

/** The words that a real shell hands to a program. */
export async function wordsOf(line, program) {
  const { stdout } = await execa("sh", ["-c", `${program}() { printf '%s\\0' "$@"; }\n${line}`], {
    stripFinalNewline: false,
  });
  return stdout.split("\0").slice(0, -1);
}

/** What `claude mcp add` stores. Its `--env` and `--header` take every word up to the next flag. */
async function claudeAdd(line) {
  const [, , ...words] = await wordsOf(line, "claude");
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const given = { positional: [], "--env": [], "--header": [], "--transport": [] };
  let list = "positional";
  for (const word of words.slice(0, end)) {
    if (word.startsWith("--")) list = word;
    else {
      given[list].push(word);
      if (list === "--transport") list = "positional";
    }
  }
  const [name, target, ...args] = [...given.positional, ...words.slice(end + 1)];
  const pairs = (flag, separator) => Object.fromEntries(given[flag].map((pair) => pair.split(separator).slice(0, 2)));
  const [type] = given["--transport"];
  const entry = type
    ? { type, url: target, headers: pairs("--header", /: (.*)/s) }
    : { command: target, args, env: pairs("--env", /=(.*)/s) };
  return { mcpServers: { [name]: entry } };
}

function fromCodex(
  { command, args, env, env_vars = [], url, http_headers, env_http_headers = {}, bearer_token_env_var },
  values,
) {
  if (command)
    return { command, args, env: { ...Object.fromEntries(env_vars.map((name) => [name, values[name]])), ...env } };
  const named = Object.entries(env_http_headers).map(([header, name]) => [header, values[name]]);
  const bearer = bearer_token_env_var && { Authorization: `Bearer ${values[bearer_token_env_var]}` };
  return { url, headers: { ...http_headers, ...Object.fromEntries(named), ...bearer } };
}

/** Each client's root key and references, from its own documentation. */
const READERS = {
  "claude-code": ["mcpServers", /\$\{(\w+)\}/g],
  "claude-desktop": ["mcpServers"],
  vscode: ["servers", /\$\{input:([^}]+)\}/g],
  cursor: ["mcpServers", /\$\{env:(\w+)\}/g],
  codex: ["mcp_servers"],
  gemini: ["mcpServers", /\$\{?(\w+)\}?/g],
  windsurf: ["mcpServers", /\$\{env:(\w+)\}/g],
  devin: ["mcpServers", /\$\{env:(\w+)\}/g],
  zed: ["context_servers"],
};

/** A server as its client would start it, after the user has done what the notes say with `values`. */
export async function asClient(client, { text, notes = [] }, name, values = {}) {
  const [root, reference] = READERS[client];
  const config = text.startsWith("claude ")
    ? await claudeAdd(text)
    : client === "codex"
      ? parseToml(text)
      : parseJsonc(text);
  const answer = (id) => values[config.inputs.find((input) => input.id === id).description.split(" ")[0]];
  const blanks = notes.filter((note) => note.text.startsWith("Replace")).map(({ variable }) => variable);
  const expand = (value) =>
    reference
      ? value.replace(reference, (whole, key) => (client === "vscode" ? answer(key) : values[key]) ?? whole)
      : blanks.reduce((filled, variable) => filled.replaceAll(`<${variable}>`, () => values[variable]), value);
  const entry = JSON.parse(
    JSON.stringify(config[root][name], (_, value) => (typeof value === "string" ? expand(value) : value)),
  );
  if (client === "codex") return fromCodex(entry, values);
  return client === "windsurf" ? { ...entry, url: entry.serverUrl } : entry;
}

/** Connects as a client does, and gives what the fixture's `info` tool says of itself. */
export async function infoFrom({ type, command, args, env, url, headers }, machineEnv = {}) {
  const Remote = type === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
  const client = new Client({ name: "test", version: "1.0.0" });
  await client.connect(
    command
      ? new StdioClientTransport({ command, args, env: { ...machineEnv, ...env } })
      : new Remote(new URL(url), { requestInit: { headers } }),
  );
  try {
    return JSON.parse((await client.callTool({ name: "info", arguments: {} })).content[0].text);
  } finally {
    await client.close();
  }
}
