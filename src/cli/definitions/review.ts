import type { Command } from "commander";
import { defineCommand, rootOption } from "../define.ts";

export function defineReviewCommands(_program: Command, registry: Command): void {
  defineCommand(registry, {
    usage: "check",
    summary: "judge the commits since a branch, as a pull request is judged",
    examples: ["registry check --base origin/main --author octocat"],
    load: () => import("../commands/registry-check.ts"),
  })
    .requiredOption("--base <ref>", "the branch that the commits would be merged into")
    .option("--author <login>", "the GitHub login of whoever proposes them")
    .addOption(rootOption())
    .option("--allow-network", "reach remote entries, and honour the base branch's probe.network");

  defineCommand(registry, {
    usage: "bump [names...]",
    summary: "probe newer releases, and newer dependencies where there is an advisory",
    examples: ["registry bump", "registry bump memory --write"],
    load: () => import("../commands/registry-bump.ts"),
  })
    .addOption(rootOption())
    .option("--write", "write each new contract, with the version that it demands")
    .option("--allow-network", "honour probe.network");
}
