import { ADAPTERS } from "../../ecosystems/adapters.ts";
import type { Command } from "../../ecosystems/package-command.ts";
import { type Ecosystem, parsePackageSpec } from "../../ecosystems/package-spec.ts";
import { usageError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { blankDraft, type Draft } from "./draft.ts";

export function runnerCommand(ecosystem: Ecosystem, words: string[]): Required<Command> {
  const { command, subcommand, defaultFlags } = ADAPTERS[ecosystem].runner;
  return { command, args: [...(subcommand ? [subcommand] : []), ...defaultFlags, ...words] };
}

/** A command that takes `{port}` or `{socket_path}` listens there. Any other speaks on stdio. */
export function draftFromCommand({ command, args = [] }: Command): Draft {
  const takes = (placeholder: string) => args.some((arg) => arg.includes(placeholder));
  if (takes("{socket_path}"))
    return { ...blankDraft, transport: "unix", block: { socket_template: "/tmp/mcp-{name}.sock", command, args } };
  return { ...blankDraft, transport: takes("{port}") ? "http" : "stdio", block: { command, args } };
}

export function draftFromPackage(ecosystem: Ecosystem, spec: string, serverArgs: string[]): Draft {
  if (parsePackageSpec(ecosystem, spec)) return draftFromCommand(runnerCommand(ecosystem, [spec, ...serverArgs]));
  throw usageError(
    `${quoted(spec)} is not a package's name`,
    `Write ${ADAPTERS[ecosystem].spec.hint}. For a server that is not published, use -- COMMAND.`,
  );
}
