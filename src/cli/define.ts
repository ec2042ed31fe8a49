import { type Command, InvalidArgumentError, Option } from "commander";
import { type Outcome, printFailure, printOutcome } from "./outcome.ts";

/** A module in `commands/`. `run` gets the command's arguments in order, then its options. */
interface CommandModule {
  run(...argumentsThenOptions: never[]): Outcome | undefined | Promise<Outcome | undefined>;
}

interface Definition {
  /** The name with its arguments: `validate [paths...]`. */
  usage: string;
  summary: string;
  /** Without the leading `hive-mcp`. */
  examples: string[];
  /** A command's code loads only when it runs. */
  load: () => Promise<CommandModule>;
}

/** For the reference page. */
export const examplesOf = new WeakMap<Command, string[]>();

/** Adds a command with `--json` and its examples. Chain its own options onto the result. */
export function defineCommand(parent: Command, { usage, summary, examples, load }: Definition): Command {
  const command = parent.command(usage).description(summary).option("--json", "print the result as JSON");
  const lines = examples.map((example) => `hive-mcp ${example}`);
  examplesOf.set(command, lines);
  command.addHelpText("after", `\nExample:\n  ${lines.join("\n  ")}`);
  return command.action(async () => {
    const options = command.opts();
    try {
      const outcome = await (await load()).run(...([...command.processedArgs, options] as never[]));
      if (outcome) printOutcome(outcome, options);
    } catch (cause) {
      printFailure(cause, options);
    }
  });
}

export const rootOption = (): Option =>
  new Option("--root <dir>", "the registry folder (default: the one you stand in)");

export const indexOption = (): Option =>
  new Option("--index <file|url>", "the index to read (default: the configured one)");

/** Parses an option that may be given many times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

/** Splits a command's words at `--`, which the parser has dropped. With no word before it, all of them are names. */
export function splitAtDashes(words: string[]): { names: string[]; args?: string[] } {
  const dashes = process.argv.indexOf("--");
  const count = dashes < 0 ? 0 : process.argv.length - dashes - 1;
  if (count === 0 || count >= words.length) return { names: words };
  return { names: words.slice(0, -count), args: words.slice(-count) };
}
