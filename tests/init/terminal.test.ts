import { existsSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { BIN } from "../support/cli.ts";
import { readJson } from "../support/folders.ts";
import { manifestOf, tempRegistry } from "../support/registry.ts";
import { lacks } from "../support/tools.ts";
import { ENV, publish } from "./support.ts";

const IN_A_TERMINAL = `
import os, pty, sys
sys.exit(os.waitstatus_to_exitcode(pty.spawn(["sh", "-c", 'stty cols 200 rows 50; exec "$@"', "sh", *sys.argv[1:]])))`;
const [ENTER, DOWN, CLEAR_LINE, CANCEL] = ["\r", "\x1b[B", "\x15", "\x03"];

function initInTerminal(cwd, args) {
  const child = execa("python3", ["-c", IN_A_TERMINAL, process.execPath, BIN, "init", ...args], {
    cwd,
    env: ENV,
    reject: false,
  });
  onTestFinished(() => void child.kill());
  let screen = "";
  child.stdout.on("data", (chunk) => {
    screen += stripVTControlCharacters(String(chunk));
  });
  async function answer(question, keys) {
    await vi.waitFor(() => expect(screen).toContain(question), { timeout: 100_000 });
    screen = "";
    child.stdin.write(keys);
  }
  return { answer, ended: () => child };
}

describe.skipIf(lacks("python3"))("at a terminal", () => {
  publish("sky-mcp", {}, { license: "SEE LICENSE IN LICENSE" });

  it("init asks only for what is left, and again after a bad answer", async () => {
    const root = tempRegistry([manifestOf("sky")]);
    const { answer, ended } = initInTerminal(root, []);
    await answer("What does the server come from?", ENTER);
    await answer("package's name", `sky-mcp${ENTER}`);
    await answer("entry's name", ENTER);
    await answer("already exists", `-high${ENTER}`);
    await answer("licence", `${CLEAR_LINE}mit${ENTER}`);
    await answer('Write "MIT"', `${CLEAR_LINE}MIT${ENTER}`);
    await answer("Who looks after", `${CLEAR_LINE}ann${ENTER}`);
    await answer("Which category", DOWN + ENTER);
    expect((await ended()).exitCode).toBe(0);
    expect(readJson(root, "registry/servers/sky-high/manifest.json")).toMatchObject({
      description: "Forecasts for any city",
      license: "MIT",
      maintainer: { github: "ann" },
      categories: ["databases"],
    });
  });

  it("Ctrl-C at a question writes nothing", async () => {
    const root = tempRegistry();
    const { answer, ended } = initInTerminal(root, ["--npm", "sky-mcp"]);
    await answer("licence", CANCEL);
    expect(await ended()).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("Nothing was written") });
    expect(existsSync(join(root, "registry/servers/sky"))).toBe(false);
  });
});
