import type { Command } from "commander";
import { examplesOf } from "../../src/cli/define.ts";
import { program } from "../../src/cli/program.ts";
import { table } from "./table.ts";

const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

function sections(command: Command, path: string): string[] {
  if (command.commands.length > 0)
    return command.commands.flatMap((child) => sections(child, `${path} ${child.name()}`));
  const help = command.createHelp();
  const options = help.visibleOptions(command).filter(({ long }) => long !== "--json" && long !== "--help");
  const rows = options.map((option) => [`\`${option.flags}\``, help.optionDescription(option)]);
  const parts = [
    `## ${path.replace("hive-mcp ", "")}`,
    `${sentence(command.description())} \`${path} ${command.usage()}\``,
    ...(rows.length > 0 ? [table(["Option", "Meaning"], rows)] : []),
    `\`\`\`sh\n${examplesOf.get(command)?.join("\n")}\n\`\`\``,
  ];
  return [parts.join("\n\n")];
}

export const commandsPage = (): string => `# Commands

Every command takes \`--help\` and \`--json\`. Results go to stdout and progress to stderr, and nothing prompts without a
terminal. The exit status is 0 for success (warnings included), 1 for an [error](codes.md) or a failed check, and 2 for
wrong usage.

${sections(program, "hive-mcp").join("\n\n")}
`;
