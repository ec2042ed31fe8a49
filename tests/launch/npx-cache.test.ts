import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { indexEntry } from "../../src/catalog/index.ts";
import { serverConfig } from "../../src/clients/server-config.ts";
import { nativeEntry } from "../../src/launch/published.ts";
import { tempFolder } from "../support/folders.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { contractOf, manifestOf } from "../support/registry.ts";

const REPORT = "console.log(require('./package.json').version, require('@example/parser/package.json').version)";

function publish(registry, version, time, fields) {
  registry.publish("@example/parser", version, { time });
  registry.publish("@example/notes", version, {
    time,
    files: { "index.js": REPORT },
    dependencies: { "@example/parser": "^1.0.0" },
  });
  const contract = contractOf("notes");
  const pin = { ...contract.package, version, resolved_at: time };
  return indexEntry({ manifest: manifestOf("notes", fields), contract: { ...contract, package: pin } });
}

const folder = { id: "folder", env_var: "FOLDER", description: "A folder", kind: "path", default: "." };
const snippet = (entry) => serverConfig(nativeEntry(entry), { client: "cursor", os: "linux" }).entry;

describe.each([
  ["Hive's launch", (entry) => entry.stdio, {}],
  ["Hive's launcher", (entry) => entry.stdio, { credentials: [folder] }],
  ["a snippet", snippet, {}],
])("%s", (_, launchOf, fields) => {
  test("finds a release and dependencies that are newer than npm's cache, and then starts offline", async () => {
    const registry = await startNpmRegistry();
    onTestFinished(() => registry.close());
    // With npm's own number of retries, as a user has it.
    const env = { ...registry.env, npm_config_fetch_retries: "2", npm_config_cache: tempFolder() };
    async function run(entry) {
      const { command, args } = launchOf(entry);
      return (await execa(command, args, { env, cwd: tempFolder(), timeout: 40_000 })).stdout;
    }
    expect(await run(publish(registry, "1.0.0", "2021-01-01T00:00:00Z", fields))).toBe("1.0.0 1.0.0");
    const next = publish(registry, "1.1.0", "2022-01-01T00:00:00Z", fields);
    expect(await run(next)).toBe("1.1.0 1.1.0");
    await registry.close();
    expect(await run(next)).toBe("1.1.0 1.1.0");
  });
});
