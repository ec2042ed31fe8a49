import { Command } from "commander";
import { version } from "../../package.json";
import { defineCatalogCommands } from "./definitions/catalog.ts";
import { defineDiagnosisCommands } from "./definitions/diagnosis.ts";
import { defineDiffCommands } from "./definitions/diff.ts";
import { defineHubCommands } from "./definitions/hub.ts";
import { defineInitCommands } from "./definitions/init.ts";
import { defineLocalCommands } from "./definitions/local.ts";
import { defineManifestCommands } from "./definitions/manifest.ts";
import { defineMoveInCommands } from "./definitions/move-in.ts";
import { definePrivateRegistryCommands } from "./definitions/private-registry.ts";
import { defineProbeCommands } from "./definitions/probe.ts";
import { defineReviewCommands } from "./definitions/review.ts";
import { defineSiteCommands } from "./definitions/site.ts";
import { defineSkillCommands } from "./definitions/skill.ts";

export const program = new Command("hive-mcp")
  .description("Find, install, check and serve MCP servers that are known to start.")
  .version(version)
  // So that `install --version X` is the command's option and not the program's.
  .enablePositionalOptions()
  .showHelpAfterError("Add --help to see the options and an example.")
  .exitOverride();

const registry = new Command("registry").copyInheritedSettings(program).description("run a registry");

const groups: Record<string, ((program: Command, registry: Command) => void)[]> = {
  "Find and install:": [defineCatalogCommands, defineLocalCommands, defineMoveInCommands],
  "Diagnose:": [defineDiagnosisCommands],
  "Serve:": [defineHubCommands, defineSkillCommands],
  "Contribute and maintain:": [
    defineInitCommands,
    defineManifestCommands,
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
