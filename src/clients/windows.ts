import type { ProcessLaunch } from "../process/launch.ts";
import { slotsIn } from "./slots.ts";

/** npm ships beside node.exe. The script drops its first argument, which also ends Node's own options. */
const NPX_WITHOUT_SHELL = ["-e", "require(path.join(process.execPath,'../node_modules/npm/bin/npx-cli.js'))", "npx"];

/**
 * A client quotes an argument only when it holds a space, and by the rules of C programs, which cmd.exe does not share.
 * Inside those quotes cmd.exe still acts on `%`, `!` and `"`, and has no escape for them.
 */
function survivesCmd(argument: string): boolean {
  if (slotsIn(argument).length > 0 || /[%!"\p{Cc}]/u.test(argument)) return false;
  return argument.includes(" ") || !/[&|<>^()]/.test(argument);
}

/**
 * On Windows `npx` is a batch file, which only cmd.exe starts. When cmd.exe could change an argument,
 * as it could any that the user has yet to give, Node runs npx's own script instead.
 */
export function forWindows(launch: ProcessLaunch): ProcessLaunch {
  if (launch.command !== "npx") return launch;
  return launch.args.every(survivesCmd)
    ? { ...launch, command: "cmd", args: ["/c", "npx", ...launch.args] }
    : { ...launch, command: "node", args: [...NPX_WITHOUT_SHELL, ...launch.args] };
}

/** The plain command behind either Windows form. */
export function fromWindows(command: string, args: string[]): { command: string; args: string[] } {
  if (/^cmd(\.exe)?$/i.test(command) && args[0]?.toLowerCase() === "/c" && args[1] === "npx")
    return { command: "npx", args: args.slice(2) };
  if (command === "node" && NPX_WITHOUT_SHELL.every((word, index) => args[index] === word))
    return { command: "npx", args: args.slice(NPX_WITHOUT_SHELL.length) };
  return { command, args };
}

/** PowerShell takes curly quotes for straight ones, and gives `--`, `@name` and `-a.b` meanings of its own. */
const powerShellWord = (word: string): string =>
  /^(?:--?|\/)?[A-Za-z][\w-]*$/.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`;

export const powerShellLine = (words: readonly string[]): string => words.map(powerShellWord).join(" ");
