import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { bytesIn } from "../../bench/measure.ts";
import { fixturePackage } from "../probe/support.ts";
import { readJson, tempFolder } from "../support/folders.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { projectItems } from "../support/project.ts";
import { manifestOf, tempRegistry } from "../support/registry.ts";

/** `npm test` tells its children where this project is, and they would install into it. */
const outsideNpm = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_local_prefix|package_|lifecycle_)/.test(name)),
);

/** Packing a git URL clones, builds and packs it, as installing from that URL does. */
async function installFromGit() {
  const [source, project] = [tempFolder(), tempFolder({ "package.json": { private: true } })];
  for (const { name } of projectItems()) cpSync(name, join(source, name), { recursive: true });
  const git = execa({ cwd: source });
  await git`git init --quiet`;
  await git`git add --all`;
  await git`git -c user.name=Test -c user.email=test@example.com commit --quiet --message Test`;
  const npm = execa({ cwd: project, env: { ...outsideNpm, npm_config_prefer_offline: "true" }, extendEnv: false });
  const { stdout } = await npm`npm pack --silent git+file://${source}`;
  await npm`npm install --no-audit --ignore-scripts ./${stdout.split("\n").at(-1)}`;
  const packagesIn = (folder) => readdirSync(join(project, "node_modules", folder)).filter((name) => name[0] !== ".");
  expect(packagesIn("")).toEqual(["@napi-rs", "hive-mcp-registry"]);
  // The keychain's library, and its native build for this platform alone.
  const nativeBuild = expect.stringContaining(`keyring-${process.platform}-${process.arch}`);
  expect(packagesIn("@napi-rs")).toEqual(["keyring", nativeBuild]);
  expect(bytesIn(join(project, "node_modules"))).toBeLessThan(20e6);
  return join(project, "node_modules/.bin/hive-mcp");
}

test("installed in an empty folder, it runs a private registry from a manifest to a tool call", {
  timeout: 480_000,
}, async () => {
  const [bin, packages] = await Promise.all([installFromGit(), startNpmRegistry()]);
  onTestFinished(packages.close);
  packages.publish("@example/notes", "1.0.0", fixturePackage());
  const root = tempRegistry([manifestOf("notes")]);
  const env = { ...packages.env, PATH: process.env.PATH, HOME: tempFolder() };
  const hiveMcp = execa({ cwd: root, env, extendEnv: false });

  await hiveMcp`${bin} validate`;
  await hiveMcp`${bin} registry health --write`;
  await hiveMcp`${bin} registry index`;
  expect(readJson(root, "registry_index.json").servers.notes.health.state).toBe("passing");

  // The loopback registry has no Astro.
  const refused = await hiveMcp({ reject: false })`${bin} registry build`;
  expect([refused.exitCode, refused.stderr]).toEqual([1, expect.stringContaining("site builder could not be fetched")]);
  const withNpm = { ...outsideNpm, npm_config_prefer_offline: "true", HIVE_HOME: join(env.HOME, ".hive") };
  await execa({
    cwd: root,
    env: withNpm,
    extendEnv: false,
  })`${bin} registry build --site-url https://registry.example.com/`;
  expect(readdirSync(join(withNpm.HIVE_HOME, "site-builder"))).toHaveLength(1);
  expect(existsSync(join(root, "dist/servers/notes/index.html"))).toBe(true);

  await hiveMcp`${bin} config --index-url registry_index.json`;
  await hiveMcp`${bin} install notes`;
  await hiveMcp`${bin} skill new greet`;
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: bin, args: ["serve"], env, stderr: "ignore" }));
  onTestFinished(() => client.close());
  expect(JSON.stringify(await client.callTool({ name: "echo", arguments: { text: "it works" } }))).toContain(
    "it works",
  );
});
