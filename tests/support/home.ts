import { join } from "node:path";
import { hiveMcp, hiveMcpJson } from "./cli.ts";
import { readJson, tempFolder, writeFiles } from "./folders.ts";

/**
 * A user with an empty home, whose configured index is `index`: a file or a loopback URL, and an empty index if left out.
 * `env` adds variables, such as those of a loopback npm registry. `files` go into `$HIVE_HOME/mcp_registry/`.
 */
export function tempHome({ index = undefined, env = {}, files = {} } = {}) {
  const home = tempFolder({ "empty-index.json": { servers: {} } });
  const state = join(home, ".hive", "mcp_registry");
  const config = { index_url: index ?? join(home, "empty-index.json"), refresh_interval_hours: 24 };
  writeFiles(state, { "config.json": config, ...files });
  const userEnv = {
    PATH: process.env.PATH,
    HIVE_MCP_SECRETS: "file",
    HOME: home,
    HIVE_HOME: join(home, ".hive"),
    ...env,
  };
  const withHome = (options) => ({ cwd: home, ...options, extendEnv: false, env: { ...userEnv, ...options.env } });
  return {
    home,
    state,
    env: userEnv,
    run: (args, options = {}) => hiveMcp(args, withHome(options)),
    json: (args, options = {}) => hiveMcpJson(args, withHome(options)),
    installed: () => readJson(state, "installed.json").servers,
  };
}
