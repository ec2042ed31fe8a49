import { readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import { BIN } from "./cli.ts";
import { tempFolder, writeFiles } from "./folders.ts";

/**
 * What a page tells its reader to do, in order.
 *
 * - `sh`: a command on each line, which `\` continues. Each must succeed.
 * - `console`: `$ command`, then lines that its output must have, in that order. `…` stands for any text. It must
 *   succeed, unless one of those lines starts with `error`.
 * - `json title="path"`, in any language: a file to write.
 */
function docSteps(page) {
  const text = readFileSync(join(packageRoot, page), "utf8").replace(/ *\\\n */g, " ");
  return [...text.matchAll(/^```(\w*)(?: title="(.+)")?\n([\s\S]*?)^```$/gm)].flatMap(([, language, file, body]) => {
    const linesOf = (block) => block.split("\n").filter((line) => line.trim() && !line.startsWith("#"));
    if (file) return { file, body };
    if (language === "sh") return linesOf(body).map((command) => ({ command, shown: [] }));
    const sessions = language === "console" ? body.split(/^\$ /m).slice(1).map(linesOf) : [];
    return sessions.map(([command, ...shown]) => ({ command, shown }));
  });
}

/** The width of a table's columns depends on rows that a page may leave out. */
const patternOf = (line) =>
  line
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/ +/g, " +")
    .replaceAll("…", ".*");

/**
 * Runs a page's steps in a shell that has `hive-mcp` on its path and only `env`. `rewrite` may change a command, such as
 * to fill in an address, or give undefined to leave it out. Gives each command that ran, with its output.
 */
export async function runDocCommands(page, { cwd, env, rewrite = (command) => command }) {
  const bin = tempFolder();
  symlinkSync(BIN, join(bin, "hive-mcp"));
  const options = { cwd, env: { ...env, PATH: bin + delimiter + env.PATH }, extendEnv: false, stdin: "ignore" };
  const ran = [];
  for (const { file, body, command: written, shown } of docSteps(page)) {
    if (file) writeFiles(cwd, { [file]: body });
    const command = written && (await rewrite(written));
    if (!command) continue;
    const { all: output, exitCode } = await execa("bash", ["-c", command], { ...options, all: true, reject: false });
    const context = `${page}: ${command}\n${output}\n`;
    expect(exitCode, context).toBe(shown.some((line) => line.startsWith("error ")) ? 1 : 0);
    let rest = output.split("\n");
    for (const line of shown.filter((one) => one.trim() !== "…")) {
      const found = rest.findIndex((printed) => new RegExp(`^${patternOf(line)}$`).test(printed.trim()));
      expect(found, `${context}\ndoes not have: ${line}\n`).not.toBe(-1);
      rest = rest.slice(found + 1);
    }
    ran.push({ command, output });
  }
  return ran;
}
