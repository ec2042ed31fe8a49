import { adapterOfRunner } from "../ecosystems/adapters.ts";
import type { ProcessLaunch } from "../process/launch.ts";
import { slotsIn } from "./slots.ts";

/** Node's arguments that run a runner's own script. That drops its first argument, which also ends Node's options. */
function withoutShell(runner: string | undefined): string[] | undefined {
  const script = adapterOfRunner(runner)?.runner.windowsScript;
  return runner && script ? ["-e", `require(path.join(process.execPath,'../${script}'))`, runner] : undefined;
}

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
  const nodeArgs = withoutShell(launch.command);
  if (!nodeArgs) return launch;
  return launch.args.every(survivesCmd)
    ? { ...launch, command: "cmd", args: ["/c", launch.command, ...launch.args] }
    : { ...launch, command: "node", args: [...nodeArgs, ...launch.args] };
}

/** The plain command behind either Windows form. */
export function fromWindows(command: string, args: string[]): { command: string; args: string[] } {
  const [first, second = "", third = ""] = args;
  if (/^cmd(\.exe)?$/i.test(command) && first?.toLowerCase() === "/c" && withoutShell(second))
    return { command: second, args: args.slice(2) };
  if (command === "node" && withoutShell(third)?.every((word, index) => args[index] === word))
    return { command: third, args: args.slice(3) };
  return { command, args };
}

/** PowerShell takes curly quotes for straight ones, and gives `--`, `@name` and `-a.b` meanings of its own. */
const powerShellWord = (word: string): string =>
  /^(?:--?|\/)?[A-Za-z][\w-]*$/.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`;

export const powerShellLine = (words: readonly string[]): string => words.map(powerShellWord).join(" ");
