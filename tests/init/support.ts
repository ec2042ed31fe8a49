import { readFileSync } from "node:fs";
import { afterAll } from "vitest";
import { hiveMcpJson } from "../support/cli.ts";
import { readJson } from "../support/folders.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { FIXTURE } from "../support/servers/index.ts";

export const npm = await startNpmRegistry();
afterAll(npm.close);

/** Git must not tell who runs the tests. */
export const ENV = { ...npm.env, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };

/** Publishes the fixture server with these settings and package.json fields. */
export const publish = (name, settings = {}, fields = {}, version = "1.2.3") =>
  npm.publish(name, version, {
    description: "Forecasts for any city",
    license: "MIT",
    repository: "github:acme/weather",
    bin: "server.mjs",
    files: { "server.mjs": readFileSync(FIXTURE, "utf8"), "fixture.json": JSON.stringify(settings) },
    ...fields,
  });

/** Runs `init`, and reads what it wrote. */
export async function init(cwd, args, env = {}) {
  const result = await hiveMcpJson(["init", ...args], { cwd, env: { ...ENV, ...env } });
  const [manifest, contract] = (result.files ?? []).map((file) => readJson(file.startsWith("/") ? "" : cwd, file));
  return { ...result, manifest, contract };
}

/** What `init` would otherwise ask for. */
export const DETAILS = [
  "--maintainer",
  "ann",
  "--license",
  "MIT",
  "--repository",
  "https://example.com",
  "--description",
  "Echo",
];
