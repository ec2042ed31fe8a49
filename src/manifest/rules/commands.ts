import type { Adapter } from "../../ecosystems/adapter.ts";
import { ADAPTERS, adapterOfRunner, ECOSYSTEMS } from "../../ecosystems/adapters.ts";
import {
  type Command,
  dateFlagOf,
  type PackageCommand,
  packageCommandOf,
  parsePackageCommand,
} from "../../ecosystems/package-command.ts";
import { formatPackageSpec, packageIdentity, parsePackageSpec } from "../../ecosystems/package-spec.ts";
import { error, type Finding, warning } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import type { Manifest, Transport } from "../../formats/types.ts";
import { blocksOf } from "../../launch/blocks.ts";
import type { Rule } from "./rule.ts";

const NOT_WHAT_WAS_CHECKED = "That could run other code than the package that was checked.";

const RUNNER_NAMES = Object.values(ADAPTERS).map(({ runner }) => runner.command);

/** A runner with a path, a file ending or arguments around its name. */
const DISGUISED_RUNNER = new RegExp(String.raw`(?:^|[\\/])(${RUNNER_NAMES.join("|")})(?:\.cmd|\.exe)?(?:\s|$)`, "i");

export const installNamesPackages: Rule = ({ install = {} }) =>
  ECOSYSTEMS.flatMap((ecosystem) => {
    const text = install[ecosystem];
    if (!text || parsePackageSpec(ecosystem, text)) return [];
    return error("MANIFEST_INSTALL_INVALID", {
      at: ["install", ecosystem],
      what: `${quoted(text)} is not a package's name`,
      why: "A version range, a URL, a path or a git address cannot be pinned and checked.",
      fix: `Write ${ADAPTERS[ecosystem].spec.hint}.`,
    });
  });

/** A launch runs the package that `install` names and nothing else. */
export const commandsAreKnownForms: Rule = (manifest, { now }) =>
  blocksOf(manifest).flatMap(([transport, { command, args }]) => {
    if (!command) return [];
    const parsed = parsePackageCommand({ command, args });
    const adapter = adapterOfRunner(command);
    if (!parsed || !adapter) return otherCommand(manifest, transport, command);
    if ("refusedIndex" in parsed) return refusedArgument(adapter, transport, { command, args }, parsed.refusedIndex);
    return [
      ...packageIsInstalled(manifest, transport, parsed),
      ...dateIsPast(transport, parsed, now),
      ...stdinIsOpen(transport, parsed),
    ];
  });

function otherCommand({ prerequisites }: Manifest, transport: Transport, command: string): Finding {
  const at = [transport, "command"];
  const runner = DISGUISED_RUNNER.exec(command.trim())?.[1]?.toLowerCase();
  if (runner) {
    return error("LAUNCH_UNSAFE_ARGUMENT", {
      at,
      what: `${quoted(command)} is not a plain "${runner}"`,
      why: "The command is one program, found on the user's path, and no shell reads it.",
      fix: `Write "${runner}", and put each argument in "args".`,
    });
  }
  const what = `${quoted(command)} is not ${listed(RUNNER_NAMES, "or")}`;
  const why = "The registry can neither install nor pin it, so a maintainer must approve it.";
  if (prerequisites?.length)
    return warning("LAUNCH_OTHER_COMMAND", { at, what, why, fix: "Publish the server as a package if you can." });
  return error("LAUNCH_NEEDS_PREREQUISITES", {
    at,
    what,
    why,
    fix: 'Run a published package with one of those, or say under "prerequisites" how the user gets this program.',
  });
}

function refusedArgument(
  { runner, spec }: Adapter,
  transport: Transport,
  { command, args = [] }: Command,
  index: number,
): Finding {
  const allowed = listed([...runner.switches, ...Object.keys(runner.options)]);
  const start = [command, runner.subcommand].filter(Boolean).join(" ");
  const hint = runner.optionsHint ? ` ${runner.optionsHint}` : "";
  return error("LAUNCH_UNSAFE_ARGUMENT", {
    at: [transport, "args", index],
    what:
      index < args.length ? `${quoted(args[index])} is not allowed here` : `The ${command} command names no package`,
    why: NOT_WHAT_WAS_CHECKED,
    fix: `Write ${start}, the package (${spec.hint}), then the server's own arguments. Only ${allowed} may come before the package.${hint}`,
  });
}

function packageIsInstalled(
  { install = {} }: Manifest,
  transport: Transport,
  { spec, specIndex }: PackageCommand,
): Finding[] {
  const text = install[spec.ecosystem];
  const named = text ? parsePackageSpec(spec.ecosystem, text) : undefined;
  // A name that cannot be read has a finding of its own.
  if (text && !named) return [];
  const agrees = (part: "version" | "digest") => !named?.[part] || !spec[part] || named[part] === spec[part];
  if (named && packageIdentity(named) === packageIdentity(spec) && agrees("version") && agrees("digest")) return [];
  const runs = quoted(formatPackageSpec(spec));
  return [
    error("LAUNCH_PACKAGE_MISMATCH", {
      at: [transport, "args", specIndex],
      what: `The command runs ${runs}, but "install.${spec.ecosystem}" names ${text ? quoted(text) : "nothing"}`,
      why: "That is not the code that was checked.",
      fix: text ? "Name the same package and version in both." : `Add "install": { "${spec.ecosystem}": ${runs} }.`,
    }),
  ];
}

function dateIsPast(transport: Transport, command: PackageCommand, now: Date): Finding[] {
  const flag = dateFlagOf(command);
  if (!flag?.value || Date.parse(flag.value) <= now.getTime()) return [];
  return [
    error("LAUNCH_FUTURE_DATE", {
      at: [transport, "args", flag.index],
      what: `${flag.value} is not a date in the past`,
      why: "Dependencies that are published until then would get in unchecked.",
      fix: `Remove ${flag.name}: the registry adds the date of its own check.`,
    }),
  ];
}

function stdinIsOpen(transport: Transport, { spec, flags }: PackageCommand): Finding[] {
  const isOpen = flags.some(({ name }) => name === "-i" || name === "--interactive");
  if (transport !== "stdio" || !ADAPTERS[spec.ecosystem].runsInContainer || isOpen) return [];
  return [
    error("LAUNCH_CLOSED_STDIN", {
      at: [transport, "args", 0],
      what: "The container is run without -i",
      why: "Its input would be closed, so it could hear no client.",
      fix: 'Add "-i" after "run".',
    }),
  ];
}

/** A contract records one package, so a second one would be published unchecked. */
export const blocksRunOnePackage: Rule = (manifest) => {
  const commands = blocksOf(manifest).flatMap(([transport, block], _, all) => {
    const command = all.length > 1 ? packageCommandOf(block) : undefined;
    return command ? { transport, ...command } : [];
  });
  const [first, ...others] = commands;
  if (!first) return [];
  return others
    .filter(
      ({ spec }) =>
        packageIdentity(spec) !== packageIdentity(first.spec) ||
        (spec.version && first.spec.version && spec.version !== first.spec.version),
    )
    .map(({ transport, spec, specIndex }) =>
      error("LAUNCH_SECOND_PACKAGE", {
        at: [transport, "args", specIndex],
        what: `"${transport}" runs ${quoted(formatPackageSpec(spec))}, and "${first.transport}" runs ${quoted(formatPackageSpec(first.spec))}`,
        why: "One package is checked and pinned for each entry.",
        fix: "Run the same package in every block, or make a second entry.",
      }),
    );
};
