import { Command } from "commander";
import { defineCatalogCommands } from "./definitions/catalog.ts";
import { defineDiagnosisCommands } from "./definitions/diagnosis.ts";
import { defineDiffCommands } from "./definitions/diff.ts";
import { defineHubCommands } from "./definitions/hub.ts";
import { defineInitCommands } from "./definitions/init.ts";
import { defineLocalCommands } from "./definitions/local.ts";
import { defineMoveInCommands } from "./definitions/move-in.ts";
import { definePrivateRegistryCommands } from "./definitions/private-registry.ts";
import { defineProbeCommands } from "./definitions/probe.ts";
import { defineIndexCommand } from "./definitions/registry-index.ts";
import { defineReviewCommands } from "./definitions/review.ts";
import { defineServeCommand } from "./definitions/serve.ts";
import { defineSiteCommands } from "./definitions/site.ts";
import { defineSkillCommands } from "./definitions/skill.ts";
import { defineValidateCommand } from "./definitions/validate.ts";
import { rootCommand } from "./root-command.ts";

export const program = rootCommand();

const registry = new Command("registry").copyInheritedSettings(program).description("run a registry");

const groups: Record<string, ((program: Command, registry: Command) => void)[]> = {
  "Find and install:": [defineCatalogCommands, defineLocalCommands, defineMoveInCommands],
  "Diagnose:": [defineDiagnosisCommands],
  "Serve:": [defineServeCommand, defineHubCommands, defineSkillCommands],
  "Contribute and maintain:": [
    defineInitCommands,
    defineValidateCommand,
    defineIndexCommand,
    defineProbeCommands,
    defineDiffCommands,
    defineReviewCommands,
    defineSiteCommands,
    definePrivateRegistryCommands,
  ],
};
for (const [heading, definitions] of Object.entries(groups)) {
  program.commandsGroup(heading);
  for (const define of definitions) define(program, registry);
}
program.addCommand(registry);
