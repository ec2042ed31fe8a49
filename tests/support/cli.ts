import { execa } from "execa";
import { programPath } from "../../src/formats/package-root.node.ts";

export const BIN = programPath("hive-mcp");

/** Runs the built command to its end. Options go to execa: `cwd`, `env`, `input`. */
export const hiveMcp = (args, options = {}) =>
  execa(process.execPath, [BIN, ...args], {
    reject: false,
    ...("input" in options ? {} : { stdin: "ignore" }),
    ...options,
  });

/** Runs it with `--json`, and gives what it printed beside `exitCode` and `stderr`. */
export async function hiveMcpJson(args, options = {}) {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const { stdout, stderr, exitCode } = await hiveMcp(args.toSpliced(end, 0, "--json"), options);
  if (!stdout) throw new Error(`hive-mcp ${args.join(" ")} printed nothing and exited with ${exitCode}:\n${stderr}`);
  return { ...JSON.parse(stdout), exitCode, stderr };
}

export const codesOf = (findings) => findings.map(({ code }) => code);
