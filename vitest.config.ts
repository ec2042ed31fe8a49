import { delimiter, resolve } from "node:path";
import { defineConfig } from "vitest/config";

const { NODE_EXTRA_CA_CERTS } = process.env;

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    // Tests start real processes, and a busy machine must not fail them.
    testTimeout: 120_000,
    hookTimeout: 240_000,
    maxWorkers: 3,
    env: {
      PATH: `${process.env.PATH}${delimiter}${resolve(".cache/tools/bin")}`,
      // No test may reach the developer's own keychain. Those that need one start their own.
      HIVE_MCP_SECRETS: "file",
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
      // Extra certificates double the start of every Node process, and here only npm needs them.
      ...(NODE_EXTRA_CA_CERTS && { NODE_EXTRA_CA_CERTS: "", npm_config_cafile: NODE_EXTRA_CA_CERTS }),
    },
  },
});
