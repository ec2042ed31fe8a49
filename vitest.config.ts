import { delimiter, resolve } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const { NODE_EXTRA_CA_CERTS } = process.env;

const SLOW_FOLDERS = /tests\/(package|review|intake|site)\//;

/** Vitest starts with the largest files. Some small ones take minutes, and would then run alone at the end. */
class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification) => Number(SLOW_FOLDERS.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    globalSetup: ["tests/support/bundle-jobs.ts"],
    // Tests start real processes, and a busy machine must not fail them.
    testTimeout: 120_000,
    hookTimeout: 240_000,
    // More at once than this makes each process slower, and the whole run too.
    maxWorkers: 3,
    maxConcurrency: 2,
    sequence: { sequencer: SlowestFirst },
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
