import { isObject, mapValues, parseOrUndefined } from "../formats/json-value.ts";
import { joinTemplate } from "../launch/placeholders.ts";
import { fromWindows } from "./windows.ts";

/** A command without the programs that only pass it on. */
export interface PlainCommand {
  /** The program's name in lower case, without its folder or `.exe`. */
  program: string;
  args: string[];
  /** The variables that the wrappers set. */
  env: Record<string, string>;
  /** The wrappers that change where or how it runs, such as `wsl`. */
  wrappers: string[];
}

const programName = (command: string): string =>
  command
    .replace(/.*[/\\]/, "")
    .toLowerCase()
    .replace(/\.(exe|cmd|bat|ps1)$/, "");

/** The words of a shell's line, unless the shell would do more than split it. */
function wordsOf(line: string): string[] {
  return /[&|;<>$`%"'()*?~\n]/.test(line) ? [] : line.trim().split(/\s+/);
}

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

/** The command in the index's launcher for Hive, which is `node -e SCRIPT PLAN`. */
function launcherPlan([flag, , plan = ""]: string[]): { words: string[]; env: Record<string, string> } | undefined {
  const parsed = flag === "-e" && parseOrUndefined(plan);
  if (!isObject(parsed) || typeof parsed.command !== "string" || !Array.isArray(parsed.args)) return undefined;
  const template = (parts: unknown) => joinTemplate([parts].flat().map(String));
  const args = parsed.args.flatMap((arg) =>
    isObject(arg) ? [...(arg.flag ? [String(arg.flag)] : []), template(arg.parts)] : String(arg),
  );
  return { words: [parsed.command, ...args], env: isObject(parsed.env) ? mapValues(parsed.env, template) : {} };
}

/** What a wrapper starts. Undefined when the program is no wrapper, or its line cannot be read. */
function innerCommand(program: string, args: string[]): ({ words: string[] } & Partial<PlainCommand>) | undefined {
  if (program === "cmd") {
    const start = args.findIndex((arg) => /^\/c$/i.test(arg));
    const rest = start < 0 ? [] : args.slice(start + 1);
    return { words: rest.length === 1 ? wordsOf(rest[0] ?? "") : rest };
  }
  if (/^(ba|z|da)?sh$/.test(program) && /^-l?c$/.test(args[0] ?? "") && args.length === 2)
    return { words: ["env", ...wordsOf((args[1] ?? "").replace(/^exec /, ""))] };
  if (program === "env") {
    const count = args.findIndex((arg) => !ASSIGNMENT.test(arg));
    const pairs = args.slice(0, count).map((arg) => ASSIGNMENT.exec(arg)?.slice(1) ?? []);
    return count < 0 ? undefined : { words: args.slice(count), env: Object.fromEntries(pairs) };
  }
  if (program === "wsl")
    return { words: args.slice(/^(--|-e|--exec)$/.test(args[0] ?? "") ? 1 : 0), wrappers: ["wsl"] };
  return program === "node" ? launcherPlan(args) : undefined;
}

/** Looks through `cmd /c`, `sh -c`, `env`, `wsl`, a runner's full path and our own launchers. */
export function unwrap(command: string, givenArgs: string[]): PlainCommand {
  const { command: program, args } = fromWindows(programName(command), givenArgs);
  const { words: [inner, ...innerArgs] = [], env = {}, wrappers = [] } = innerCommand(program, args) ?? {};
  if (!inner || inner.startsWith("-")) return { program, args, env: {}, wrappers: [] };
  const plain = unwrap(inner, innerArgs);
  return { ...plain, env: { ...env, ...plain.env }, wrappers: [...wrappers, ...plain.wrappers] };
}
