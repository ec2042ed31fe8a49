import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, describe, expect, test, vi } from "vitest";
import { fixturePackage } from "../probe/support.ts";
import { BIN, hiveMcp } from "../support/cli.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { manifestOf, tempRegistry } from "../support/registry.ts";

const npm = await startNpmRegistry();
afterAll(npm.close);
npm.publish("@example/notes", "1.0.0", fixturePackage());

async function recordedRegistry() {
  const root = tempRegistry([manifestOf("notes")]);
  const env = { ...npm.env, HIVE_HOME: join(root, "home") };
  for (const command of [
    "registry health --write",
    "registry index",
    "config --index-url registry_index.json",
    "install notes",
  ]) {
    expect(await hiveMcp(command.split(" "), { cwd: root, env })).toMatchObject({ exitCode: 0 });
  }
  return { root, env };
}

const processesWith = async (word) => (await execa("pgrep", ["-f", word], { reject: false })).stdout;

test("a health run that is killed leaves the history whole, and nothing running", async () => {
  const { root, env } = await recordedRegistry();
  const history = () => readFileSync(join(root, "registry/history/notes.json"), "utf8");
  const before = history();
  const marker = `--marker-${process.pid}`;
  npm.publish("@example/silent", "1.0.0", { files: { "index.js": "setInterval(() => {}, 1000)" } });
  const silent = manifestOf("silent", { stdio: { command: "npx", args: ["@example/silent", marker] } });
  writeFiles(root, { "registry/servers/silent/manifest.json": silent });

  const run = hiveMcp(["registry", "health", "--write"], { cwd: root, env });
  await vi.waitFor(async () => expect(await processesWith(marker.slice(2))).not.toBe(""), {
    timeout: 90_000,
    interval: 200,
  });
  run.kill("SIGKILL");
  await vi.waitFor(async () => expect(await processesWith(marker.slice(2))).toBe(""), { timeout: 20_000 });
  expect(history()).toBe(before);
});

describe("on a full disk", async () => {
  const { root, env } = await recordedRegistry();

  /** Runs a command in a copy of the registry on a small disk that is full. Gives its output, and what it changed. */
  async function withNoSpace(args, input = "") {
    const script = `
      mount -t tmpfs -o size=4m none "$DISK" && cp -r "$ROOT/." "$DISK" && cd "$DISK" || exit 99
      cat /dev/zero > filler 2> /dev/null
      HIVE_HOME="$DISK/home" "$@"; echo "exit $?"
      rm filler; diff -r "$ROOT" . >&3`;
    const { stdio } = await execa("unshare", ["-rm", "sh", "-c", script, "sh", process.execPath, BIN, ...args], {
      env: { ...env, ROOT: root, DISK: tempFolder() },
      stdio: [new TextEncoder().encode(input), "pipe", "pipe", "pipe"],
      reject: false,
    });
    return { output: `${stdio[2]}\n${stdio[1]}`, changes: stdio[3] };
  }

  test.each(["registry index", "registry health --write", "registry build"])(
    "%s says so, and changes nothing",
    async (command) => {
      const { output, changes } = await withNoSpace(command.split(" "));
      expect(output).toMatch(/(ENOSPC|free disk space)[\s\S]*exit 1$/);
      expect(changes).toBe("");
    },
  );

  test("the hub still answers a call, and the state stays whole", async () => {
    const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } };
    const requests = [
      { id: 1, method: "initialize", params: hello },
      { id: 2, method: "tools/call", params: { name: "echo", arguments: { text: "it works" } } },
    ];
    const { output, changes } = await withNoSpace(
      ["serve"],
      requests.map((request) => `${JSON.stringify({ jsonrpc: "2.0", ...request })}\n`).join(""),
    );
    expect(output).toMatch(/it works[\s\S]*exit 0$/);
    // The call log's folder takes no space.
    expect(changes).toBe("Only in ./home/mcp_registry: calls");
  });
});
