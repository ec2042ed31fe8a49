import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll } from "vitest";
import { recordRelease, recordRun } from "../../src/catalog/history.ts";
import { buildIndex } from "../../src/catalog/index.ts";
import { launchDigest } from "../../src/catalog/launch-digest.ts";
import { lockText, makeLock } from "../../src/ecosystems/lock.ts";
import { treeDigest } from "../../src/ecosystems/lock-file.node.ts";
import { layout } from "../../src/formats/layout.ts";
import { launchedPackage } from "../../src/launch/blocks.ts";
import { makeContract } from "../../src/probe/record.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { manifestOf } from "../support/registry.ts";
import { FIXTURE, fixtureFields } from "../support/servers/index.ts";

const RECORDED_AT = "2021-01-01T00:00:00Z";

export const npm = await startNpmRegistry();
afterAll(() => npm.close());

export const tool = (name, fields = {}) => ({
  name,
  description: `The ${name} tool`,
  inputSchema: { type: "object", properties: {} },
  ...fields,
});

export const credential = (env_var, fields = {}) => ({ id: env_var, env_var, description: "A value", ...fields });

/** A registry whose index is written anew, with contracts and history beside it, at each change. */
export function tempShelf({ packs = [] } = {}) {
  const root = tempFolder();
  const entries = new Map();
  function write(manifest, contract) {
    const { name } = manifest;
    const run = { at: RECORDED_AT, health: { state: "passing" }, launchDigest: launchDigest(manifest, contract) };
    const checked = recordRun(entries.get(name)?.history, run);
    const history = contract ? recordRelease(checked, manifest, contract, RECORDED_AT) : checked;
    entries.set(name, { manifest, contract, history });
    writeFiles(root, {
      ...(contract && { [layout.contract(name)]: contract }),
      [layout.history(name)]: history,
      [layout.index]: buildIndex({ entries: [...entries.values()], skills: [], packs, taxonomy: {} }),
    });
  }
  function writeLock(name, lock) {
    writeFiles(root, { [layout.releaseLock(name, treeDigest(lock))]: lockText(lock) });
    return { tree_digest: treeDigest(lock) };
  }
  const contractFor = (tools, pin) => makeContract({ protocol_version: "2025-11-25", tools }, pin);

  const shelf = {
    root,
    index: join(root, layout.index),
    /** A release that runs the fixture from its file. `tools` are recorded, and served unless `server` says otherwise. */
    put(
      name,
      { tools = [tool("echo")], server = {}, transport = "stdio", recorded = true, args = [], ...fields } = {},
    ) {
      const launch = fixtureFields({ tools, ...server }, transport);
      launch[transport].args.push(...args);
      write(manifestOf(name, { ...launch, ...fields }), recorded ? contractFor(tools) : undefined);
      return shelf;
    },
    /** A release that runs the fixture as a package on the loopback registry. */
    publish(
      name,
      { tools = [tool("echo")], server = {}, packageVersion = "1.0.0", pin = {}, locked = true, ...fields } = {},
    ) {
      const manifest = manifestOf(name, fields);
      const packageName = launchedPackage(manifest).name;
      const files = {
        "server.mjs": readFileSync(FIXTURE, "utf8"),
        "fixture.json": JSON.stringify({ tools, ...server }),
      };
      const digest = npm.publish(packageName, packageVersion, { files, bin: "server.mjs" });
      const recorded = {
        ecosystem: "npm",
        name: packageName,
        version: packageVersion,
        digest,
        resolved_at: RECORDED_AT,
      };
      const lock = makeLock("npm", [{ name: packageName, version: packageVersion, digests: [digest] }]);
      write(manifest, contractFor(tools, { ...recorded, ...(locked && writeLock(name, lock)), ...pin }));
      return shelf;
    },
    /** A release of a package that is on some other loopback index. */
    pin(name, { tools, pin, lock = undefined, ...fields }) {
      const recorded = { resolved_at: RECORDED_AT, ...(lock && writeLock(name, lock)), ...pin };
      write(manifestOf(name, fields), contractFor(tools, recorded));
      return shelf;
    },
    /** Changes the manifest of the newest release. */
    amend(name, fields) {
      const { manifest, contract } = entries.get(name);
      write({ ...manifest, ...fields }, contract);
      return shelf;
    },
    /** A user whose configured index is this one. */
    user: (options = {}) => tempHome({ index: shelf.index, ...options, env: { ...npm.env, ...options.env } }),
  };
  return shelf;
}
