import { own } from "../formats/json-value.ts";
import { type Ecosystem, type PackageSpec, parsePackageSpec } from "./package-spec.ts";

export interface Command {
  command: string;
  args?: string[];
}

export interface RunnerFlag {
  name: string;
  value?: string;
  /** Its place in `args`. */
  index: number;
}

/** A command in one of the forms that run a package and nothing else. */
export interface PackageCommand {
  spec: PackageSpec;
  /** The place in `args` that names the package. */
  specIndex: number;
  /** What the runner itself is told. */
  flags: RunnerFlag[];
  /** The program that `uvx --from` runs. */
  executable?: string;
  /** What the server is told. */
  serverArgs: string[];
}

/** The argument that takes a command outside the known forms; one past the last when the package is missing. */
export interface RefusedArgument {
  refusedIndex: number;
}

interface Runner {
  ecosystem: Ecosystem;
  subcommand?: string;
  switches: string[];
  /** The flags that take a value, each with the values that it may take. */
  options: Record<string, RegExp>;
}

const DATE = /^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?Z)?$/;
const VARIABLE = /^[A-Za-z_]\w*(=.*)?$/s;
const LOOPBACK_PORT = /^127\.0\.0\.1:(\{port\}|\d+):(\{port\}|\d+)$/;
const USERS_FOLDER = /^\{\w+\}:\/[\w./-]*(:r[ow])?$/;
const PYTHON_VERSION = /^(>=)?3\.\d+(\.\d+)?$/;

export const RUNNERS: Record<string, Runner> = {
  npx: {
    ecosystem: "npm",
    switches: ["-y", "--yes", "-q", "--quiet", "--ignore-scripts", "--prefer-offline"],
    options: { "--before": DATE },
  },
  uvx: {
    ecosystem: "pip",
    switches: ["-q", "--quiet"],
    options: { "--from": /./, "--python": PYTHON_VERSION, "--exclude-newer": DATE },
  },
  docker: {
    ecosystem: "docker",
    subcommand: "run",
    switches: ["-i", "--interactive", "--rm", "--init", "--read-only"],
    options: {
      "-e": VARIABLE,
      "--env": VARIABLE,
      "-p": LOOPBACK_PORT,
      "--publish": LOOPBACK_PORT,
      "-v": USERS_FOLDER,
      "--volume": USERS_FOLDER,
      "--network": /^none$/,
      "--cap-drop": /^\w+$/,
    },
  },
};

/** `uvx --from` runs any program on the path, and these would run code given in the arguments. */
const INTERPRETER =
  /^(python[\d.]*w?|pypy\d*|pip\d*|uvx?|node|npx|npm|(ba|z|da)?sh|cmd|pwsh|powershell|env|perl|ruby|curl|wget|git)(\.exe)?$/i;

/** Reads an `npx`, `uvx` or `docker run` command. Any other program gives undefined. */
export function parsePackageCommand({ command, args = [] }: Command): PackageCommand | RefusedArgument | undefined {
  const runner = own(RUNNERS, command);
  if (!runner) return undefined;
  if (runner.subcommand && args[0] !== runner.subcommand) return { refusedIndex: 0 };

  const flags: RunnerFlag[] = [];
  let index = runner.subcommand ? 1 : 0;
  for (let arg = args[index]; arg?.startsWith("-"); arg = args[++index]) {
    if (runner.switches.includes(arg)) {
      flags.push({ name: arg, index });
      continue;
    }
    const [name = "", inline] = arg.startsWith("--") ? arg.split(/=(.*)/s) : [arg];
    const allowed = own(runner.options, name);
    if (!allowed) return { refusedIndex: index };
    const value = inline ?? args[++index];
    if (value === undefined || !allowed.test(value)) return { refusedIndex: index };
    flags.push({ name, value, index });
  }

  const [from, secondFrom] = flags.filter(({ name }) => name === "--from");
  if (secondFrom) return { refusedIndex: secondFrom.index };
  const specIndex = from?.index ?? index;
  const spec = parsePackageSpec(runner.ecosystem, from?.value ?? args[index] ?? "");
  if (!spec) return { refusedIndex: specIndex };

  const program = from ? (args[index] ?? "") : spec.name;
  if (runner.ecosystem === "pip" && (!/^\w[\w.-]*$/.test(program) || INTERPRETER.test(program)))
    return { refusedIndex: index };
  return {
    spec,
    specIndex,
    flags: flags.filter((flag) => flag !== from),
    ...(from && { executable: program }),
    serverArgs: args.slice(index + 1),
  };
}

/** The package command, when this is one in a known form. */
export function packageCommandOf(command: Partial<Command> | undefined): PackageCommand | undefined {
  const parsed = command?.command ? parsePackageCommand({ command: command.command, args: command.args }) : undefined;
  return parsed && "spec" in parsed ? parsed : undefined;
}

/** The flag that fixes the date of the dependencies, if the command has one. */
export const dateFlagOf = ({ flags }: PackageCommand): RunnerFlag | undefined =>
  flags.find(({ name }) => name === "--before" || name === "--exclude-newer");

/** The flags that pass a variable into a container, each as `NAME` or `NAME=value`. */
export const containerVariables = ({ flags }: PackageCommand): RunnerFlag[] =>
  flags.filter(({ name }) => name === "-e" || name === "--env");
