import type { Command } from "commander";
import { defineCommand, rootOption } from "../define.ts";

export function defineValidateCommand(program: Command): void {
  defineCommand(program, {
    usage: "validate [paths...]",
    summary: "check manifests, skills or an mcp_registry.json; with no path, the whole registry",
    examples: ["validate registry/servers/playwright", "validate --fix"],
    load: () => import("../commands/validate.ts"),
  })
    .option("--online", "also check that each package exists at its version, and is not yanked or deprecated")
    .option("--fix", "fix the problems that have only one right answer")
    .addOption(rootOption());
}
