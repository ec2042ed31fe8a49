import { type Command, Option } from "commander";
import { defineCommand, indexOption } from "../define.ts";

export function defineSkillCommands(program: Command, _registry: Command): void {
  const skill = program.command("skill").description("write, run and install skills: a folder that is a tool");

  defineCommand(skill, {
    usage: "new <name>",
    summary: "make a folder with a skill that runs",
    examples: ["skill new word-count", "skill new registry/skills/word-count --language node"],
    load: () => import("../commands/skill-new.ts"),
  }).addOption(
    new Option("--language <language>", "the script's language (default: python, where it is installed)").choices([
      "python",
      "node",
    ]),
  );

  defineCommand(skill, {
    usage: "run <dir>",
    summary: "call the skill in a folder, or an installed one by its name",
    examples: [
      `skill run ./text-stats --input '{"text": "Hello there"}'`,
      "skill run text-stats --input - < call.json",
    ],
    load: () => import("../commands/skill-run.ts"),
  }).option("--input <json>", "the inputs as a JSON object, or - to read it from stdin", "{}");

  defineCommand(skill, {
    usage: "install <name|zip>",
    summary: "install a skill from the registry, a ZIP or a folder",
    examples: ["skill install text-stats", "skill install ./word-count.zip --overwrite"],
    load: () => import("../commands/skill-install.ts"),
  })
    .option("--overwrite", "replace an installed skill of the same name")
    .addOption(indexOption());

  defineCommand(skill, {
    usage: "list",
    summary: "list the installed skills",
    examples: ["skill list"],
    load: () => import("../commands/skill-list.ts"),
  });

  defineCommand(skill, {
    usage: "remove <name>",
    summary: "delete an installed skill",
    examples: ["skill remove text-stats"],
    load: () => import("../commands/skill-remove.ts"),
  });
}
