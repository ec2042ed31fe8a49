import { delimiter, resolve } from "node:path";
import { defineConfig } from "vitest/config";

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
    },
  },
});
