import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { probeOwn, summariesOf } from "../probe/support.ts";
import { tempFolder } from "../support/folders.ts";

const SERVER = fileURLToPath(new URL("../support/servers/reaching.mjs", import.meta.url));

export const ROOT = { id: "root", env_var: "ROOT", description: "A folder", kind: "path", secret: false };
export const NOTE_TOOLS = { write: { does: "write" }, read: { does: "read" }, now: { does: "now" } };
export const NOTE_EXAMPLES = [
  { tool: "write", arguments: { path: "{ROOT}/a.txt", text: "query { viewer } {braces}" }, expect: "{ROOT}/a.txt" },
  { tool: "read", arguments: { path: "{ROOT}/a.txt" }, expect: "viewer" },
];

export const toolsOf = ({ tools = {} }) => summariesOf(...Object.keys(tools));

/** The manifest fields that run the server from its file, with these settings. */
export const reachingFields = (config) => ({
  install: undefined,
  stdio: { command: "node", args: [SERVER, JSON.stringify(config)] },
  tools: toolsOf(config),
});

/** What `publish` takes for a package that is the server with these settings. */
export const reachingPackage = (config) => ({
  bin: "server.mjs",
  files: { "server.mjs": readFileSync(SERVER, "utf8"), "fixture.json": JSON.stringify(config) },
});

export const probeReaching = (config, fields = {}, options = {}) =>
  probeOwn({ ...reachingFields(config), ...fields }, { own: { folder: tempFolder(), sandbox: true }, ...options });
