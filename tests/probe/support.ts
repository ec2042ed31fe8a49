import { readFileSync } from "node:fs";
import { probeEntry } from "../../src/probe/probe.ts";
import { manifestOf } from "../support/registry.ts";
import { FIXTURE, fixtureFields } from "../support/servers/index.ts";

export const NOW = new Date("2025-06-01T12:00:00Z");

export const toolOf = (name, fields = {}) => ({
  name,
  description: "Do it.",
  inputSchema: { type: "object" },
  ...fields,
});

export const summariesOf = (...names) => names.map((name) => ({ name, description: "Do it." }));

/** Probes the user's own server, in this process. */
export const probeOwn = (fields, { contract, ...options } = {}) =>
  probeEntry(
    { manifest: manifestOf("fixture", fields), contract },
    { now: NOW, own: { folder: process.cwd() }, ...options },
  );

export const probeFixture = (config, fields = {}, options = {}) =>
  probeOwn({ ...fixtureFields(config), ...fields }, options);

export const remoteFields = (url, transport = "http", block = {}) => ({
  install: undefined,
  stdio: undefined,
  transport: { supported: [transport], default: transport },
  [transport]: { url, ...block },
});

/** What `publish` takes for a package that is the fixture with these settings. */
export const fixturePackage = (config = {}, fields = {}) => ({
  bin: "fixture.mjs",
  ...fields,
  files: { "fixture.mjs": readFileSync(FIXTURE, "utf8"), "fixture.json": JSON.stringify(config), ...fields.files },
});
