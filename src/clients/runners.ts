// Package commands as people write them. `parsePackageCommand` takes only the few forms that a manifest may have.

import { ADAPTERS } from "../ecosystems/adapters.ts";
import { type Ecosystem, type PackageSpec, parsePackageSpec } from "../ecosystems/package-spec.ts";
import type { PlainCommand } from "./unwrap.ts";

export interface PackageRun {
  spec: PackageSpec;
  /** The program, when the command names it apart from the package. */
  executable?: string;
  serverArgs: string[];
  /** The variables that a container is given. Undefined stands for the value in the runner's own environment. */
  containerEnv?: Record<string, string | undefined>;
  /** Whether a date fixes the dependencies. */
  isDated: boolean;
  /** The runner's flags that change what runs or what it may touch, such as `--registry` and `-v`, without their values. */
  specialFlags: string[];
}

interface RunnerSyntax {
  /** Each way to call a runner: the program and its subcommands. */
  calls: string[];
  /** The flags that take no value and change nothing that matters. */
  plainSwitches: RegExp;
  takesValue: (flag: string) => boolean;
  packageFlag?: RegExp;
  /** A range of versions after the name. */
  range?: RegExp;
}

const SYNTAX: Record<Ecosystem, RunnerSyntax> = {
  npm: {
    calls: ["npx", "npm exec", "npm x", "pnpx", "pnpm dlx", "yarn dlx", "bunx", "bun x"],
    plainSwitches: /^(-[yqs]|--(yes|quiet|silent|ignore-scripts|prefer-o(ff|n)line|fetch-retry-mintimeout|loglevel))$/,
    takesValue: (flag) =>
      /^(-[pcw]|--(package|call|before|registry|cache|prefix|userconfig|fetch-retry-mintimeout|loglevel|node-options))$/.test(
        flag,
      ),
    packageFlag: /^(-p|--package)$/,
    range: /(?<=.)@[\d^~<>=*vx][^/:]*$/,
  },
  pip: {
    calls: ["uvx", "uv tool run", "pipx run"],
    plainSwitches: /^(-[qn]|--(quiet|refresh|no-cache|isolated|no-progress))$/,
    takesValue: (flag) =>
      !/^(-[qnvU]|--(quiet|verbose|refresh|isolated|offline|upgrade|native-tls|no-[\w-]+))$/.test(flag),
    packageFlag: /^--(from|spec)$/,
    range: /([<>]=?|[~!=]=)[\d.*,<>=!~ ]+$/,
  },
  docker: {
    calls: ["docker run", "docker container run", "podman run"],
    plainSwitches: /^(-[itq]+|--(interactive|tty|rm|init|quiet|pull|name))$/,
    takesValue: (flag) =>
      !/^(-[itdqP]+|--(interactive|tty|rm|init|quiet|detach|read-only|privileged|publish-all))$/.test(flag),
  },
};

function splitFlags(args: string[], { takesValue }: RunnerSyntax) {
  const flags: { name: string; value?: string }[] = [];
  const rest = [...args];
  while (rest[0]?.startsWith("-")) {
    const [name = "", inline] = (rest.shift() ?? "").split(/=(.*)/s);
    if (name === "--") break;
    flags.push({ name, value: inline ?? (takesValue(name) ? rest.shift() : undefined) });
  }
  return { flags, rest };
}

function readRun(ecosystem: Ecosystem, call: string, args: string[]): PackageRun | undefined {
  const syntax = SYNTAX[ecosystem];
  const { runner, runsInContainer } = ADAPTERS[ecosystem];
  const { flags, rest } = splitFlags(args, syntax);
  const [first = "", ...serverArgs] = rest;
  const from = flags.find(({ name }) => syntax.packageFlag?.test(name));
  const text = from?.value ?? first;
  const withoutRange = syntax.range ? text.replace(syntax.range, "") : text;
  const spec = parsePackageSpec(ecosystem, text) ?? parsePackageSpec(ecosystem, withoutRange);
  if (!spec) return undefined;

  const dates = flags.filter(({ name }) => name === runner.dateFlag);
  const variables = runsInContainer ? flags.filter(({ name }) => name === "-e" || name === "--env") : [];
  const known = [from, ...dates, ...variables];
  const special = flags.filter((flag) => !known.includes(flag) && !syntax.plainSwitches.test(flag.name));
  return {
    spec,
    ...(from && { executable: first }),
    // `npm exec` takes the `--` for itself.
    serverArgs: call.startsWith("npm ") && serverArgs[0] === "--" ? serverArgs.slice(1) : serverArgs,
    ...(runsInContainer && {
      containerEnv: Object.fromEntries(variables.map(({ value = "" }) => value.split(/=(.*)/s))),
    }),
    isDated: dates.length > 0,
    specialFlags: [...(call.startsWith("podman") ? ["podman"] : []), ...special.map(({ name }) => name)],
  };
}

/** The package that a command runs, if it runs one from an ecosystem's own registry. */
export function packageRunOf({ program, args }: PlainCommand): PackageRun | undefined {
  for (const [ecosystem, { calls }] of Object.entries(SYNTAX) as [Ecosystem, RunnerSyntax][]) {
    for (const call of calls) {
      const [runner, ...subcommands] = call.split(" ");
      if (runner === program && subcommands.every((word, index) => args[index] === word))
        return readRun(ecosystem, call, args.slice(subcommands.length));
    }
  }
  return undefined;
}
