import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { readJson } from "../support/folders.ts";

/** What Hive starts: a `registry` entry from the index, any other from its manifest, with nothing expanded. */
export function hivesLaunch(user, name, indexFile) {
  const { source, manifest, transport, overrides } = user.installed()[name];
  const effective = (source === "registry" && indexFile && readJson(indexFile).servers[name]) || manifest;
  const block = effective[transport];
  return { transport, ...block, env: { ...user.env, ...block.env, ...overrides.env } };
}

/** Starts a stdio launch with a real client, and gives its tools' names and, if it has that tool, its `info`. */
export async function talkTo({ command, args, env, cwd }) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env, cwd: cwd ?? undefined, stderr: "ignore" }));
  try {
    const tools = (await client.listTools()).tools.map(({ name }) => name);
    const answer = tools.includes("info") && (await client.callTool({ name: "info", arguments: {} }));
    return { tools, ...(answer && JSON.parse(answer.content[0].text)) };
  } finally {
    await client.close();
  }
}

export const installationsOf = (user) => readdirSync(join(user.state, "servers"));

export const logOf = (user) =>
  readFileSync(join(user.state, "log.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
