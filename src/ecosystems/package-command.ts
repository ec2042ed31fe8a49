import { getOwnProperty } from "../formats/json-value.ts";
import { ADAPTERS, adapterOfRunner, ecosystemOfRunner } from "./adapters.ts";
import { type PackageSpec, parsePackageSpec } from "./package-spec.ts";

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

/** Reads a command of one of the ecosystems' runners, such as npx. Any other program gives undefined. */
export function parsePackageCommand({ command, args = [] }: Command): PackageCommand | RefusedArgument | undefined {
  const ecosystem = ecosystemOfRunner(command);
  if (!ecosystem) return undefined;
  const { runner } = ADAPTERS[ecosystem];
  if (runner.subcommand && args[0] !== runner.subcommand) return { refusedIndex: 0 };

  const flags: RunnerFlag[] = [];
  let index = runner.subcommand ? 1 : 0;
  for (let arg = args[index]; arg?.startsWith("-"); arg = args[++index]) {
    if (runner.switches.includes(arg)) {
      flags.push({ name: arg, index });
      continue;
    }
    const [name = "", inline] = arg.startsWith("--") ? arg.split(/=(.*)/s) : [arg];
    const allowed = getOwnProperty(runner.options, name);
    if (!allowed) return { refusedIndex: index };
    const value = inline ?? args[++index];
    if (value === undefined || !allowed.test(value)) return { refusedIndex: index };
    flags.push({ name, value, index });
  }

  const [from, secondFrom] = flags.filter(({ name }) => name === runner.packageFlag);
  if (secondFrom) return { refusedIndex: secondFrom.index };
  const specIndex = from?.index ?? index;
  const spec = parsePackageSpec(ecosystem, from?.value ?? args[index] ?? "");
  if (!spec) return { refusedIndex: specIndex };

  const program = from ? (args[index] ?? "") : spec.name;
  if (runner.allowsProgram?.(program) === false) return { refusedIndex: index };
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
export const dateFlagOf = ({ spec, flags }: PackageCommand): RunnerFlag | undefined =>
  flags.find(({ name }) => name === ADAPTERS[spec.ecosystem].runner.dateFlag);

/** Whether this command starts a container. */
export const startsContainer = (command: Partial<Command> | undefined): boolean =>
  adapterOfRunner(command?.command)?.runsInContainer ?? false;

export { containerVariables } from "./oci/adapter.ts";
