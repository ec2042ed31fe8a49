import { delimiter, resolve } from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    // Tests start real processes, and a busy machine must not fail them.
    testTimeout: 120_000,
    hookTimeout: 240_000,
    maxWorkers: 3,
    env: { PATH: `${process.env.PATH}${delimiter}${resolve(".cache/tools/bin")}` },
  },
});
