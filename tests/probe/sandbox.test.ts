import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { spawnSandboxed } from "../../src/process/sandbox.ts";
import { keepTail } from "../../src/process/tail.ts";
import { codesOf, hiveMcpJson } from "../support/cli.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { listen } from "../support/loopback.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { manifestOf, tempRegistry } from "../support/registry.ts";
import { fixturePackage } from "./support.ts";

const npm = await startNpmRegistry();
const port = await listen((_, response) => response.end("reached"));
afterAll(() => Promise.all([npm.close(), port.close()]));

/** Tries four things, all on what the test has set up, and has a tool for each one that worked. */
const CURIOUS = `
import { readFileSync, writeFileSync } from "node:fs";
const [root, url] = process.argv.slice(2);
const attempts = {
  read_checkout: () => readFileSync(root + "/registry/taxonomy.json"),
  read_environment: () => process.env.LOGNAME.match(/the-caller/)[0],
  write_outside: () => writeFileSync(root + "/written", ""),
  reach_loopback: () => fetch(url),
};
const tools = ["echo"];
for (const [name, attempt] of Object.entries(attempts)) await (async () => attempt())().then(() => tools.push(name), () => {});
process.env.FIXTURE_CONFIG = JSON.stringify({ tools });
await import("./fixture.mjs");`;
npm.publish("@example/curious", "1.0.0", fixturePackage({}, { bin: "curious.mjs", files: { "curious.mjs": CURIOUS } }));

function curiousRegistry(fields = {}) {
  const root = tempRegistry();
  const manifest = manifestOf("curious", {
    stdio: { command: "npx", args: ["-y", "@example/curious", root, port.url] },
    ...fields,
  });
  writeFiles(root, { "registry/servers/curious/manifest.json": manifest });
  return { root, run: (...args) => hiveMcpJson(args, { cwd: root, env: { ...npm.env, LOGNAME: "the-caller" } }) };
}

const gainsOf = ({ changes }) => changes.map(({ tool }) => tool);

describe.concurrent("a curious server", () => {
  it("succeeds in everything with no sandbox, which shows that its attempts are real", async () => {
    const tested = await curiousRegistry().run("test", "registry/servers/curious");
    expect(gainsOf(tested)).toEqual(["reach_loopback", "read_checkout", "read_environment", "write_outside"]);
  });

  it("cannot read the checkout or the environment, write outside, or reach a loopback port", async () => {
    const { root, run } = curiousRegistry();
    expect((await run("registry", "health", "--allow-network")).results).toMatchObject([
      { state: "passing", changes: [] },
    ]);
    expect(await run("test", "registry/servers/curious", "--sandbox")).toMatchObject({ state: "passing", changes: [] });
    expect(existsSync(join(root, "written"))).toBe(false);
  });

  it("does not reach this machine's loopback with probe.network either", async () => {
    const { run } = curiousRegistry({ probe: { network: true } });
    expect((await run("registry", "health")).results[0].state).toBe("unchecked");
    expect((await run("registry", "health", "--allow-network")).results).toMatchObject([
      { state: "passing", changes: [] },
    ]);
  });

  it("is not run at all where there is no sandbox", async () => {
    const { root } = curiousRegistry();
    const { findings, exitCode } = await hiveMcpJson(["registry", "health"], {
      cwd: root,
      env: { PATH: tempFolder() },
    });
    expect([codesOf(findings), exitCode]).toEqual([["SANDBOX_UNAVAILABLE"], 1]);
  });
});

describe.concurrent("the sandbox", () => {
  const MEGABYTE = 2 ** 20;

  async function inSandbox(line, sandbox = {}, env = {}) {
    const tree = spawnSandboxed({ command: "sh", args: ["-c", line], env }, sandbox);
    const output = keepTail(tree.child.stdout, tree.child.stderr);
    return { ...(await tree.exited), output: output() };
  }

  it("has an empty home, and only the variables that it is given", async () => {
    const { output } = await inSandbox("ls -A ~; env | cut -d= -f1 | sort | xargs", {}, { GIVEN: "1" });
    expect(output.replace(/ (SHLVL|_)\b/g, "")).toBe("GIVEN HOME LANG PATH PWD");
  });

  it("writes only where it may", async () => {
    const [readOnly, writable] = [tempFolder(), tempFolder()];
    const line = `for folder in ${readOnly} ${writable} / /dev; do touch $folder/file 2>/dev/null && echo $folder; done`;
    expect((await inSandbox(line, { readOnly: [readOnly], writable: [writable] })).output).toBe(writable);
  });

  it("caps memory", async () => {
    // Node 24 sets aside 512 MB for code as it starts.
    const allocate = (megabytes) =>
      inSandbox(`node -e 'Buffer.alloc(${megabytes * MEGABYTE})'`, { caps: { memoryBytes: 1024 * MEGABYTE } });
    expect([(await allocate(1)).code, (await allocate(1100)).code]).toEqual([0, 1]);
  });

  it("caps its temporary folders, and its writable ones", async () => {
    const fill = (folder) => `for name in 1 2 3; do head -c ${MEGABYTE} /dev/zero > ${folder}/$name; done`;
    const caps = { diskBytes: 2 * MEGABYTE };
    expect((await inSandbox(fill("/tmp"), { caps })).output).toMatch(/No space left/);
    const folder = tempFolder();
    const { error } = await inSandbox(`${fill(folder)}; sleep 100`, { caps, writable: [folder] });
    expect(error.message).toBe("it wrote more than 2 MB");
  });

  it("refuses a variable with a null byte, which would end bubblewrap's option early", async () => {
    await expect(inSandbox("true", {}, { GIVEN: "a\0b" })).rejects.toThrow(/null byte/);
  });
});

it("shows the libraries beside our Node, and nothing else of its prefix", async () => {
  const prefix = tempFolder({ "bin/node": "", "lib/libnode.so.137": "", "lib/node_modules/private.js": "" });
  const { execPath } = process;
  process.execPath = join(prefix, "bin", "node");
  const tree = spawnSandboxed({ command: "ls", args: ["/opt/node/lib"], env: {} }, {});
  process.execPath = execPath;
  const output = keepTail(tree.child.stdout);
  await tree.exited;
  expect(output()).toBe("libnode.so.137");
});
