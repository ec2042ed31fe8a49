import type { Command } from "commander";
import { defineCommand, rootOption, wholeNumber } from "../define.ts";

export function defineReviewCommands(_program: Command, registry: Command): void {
  defineCommand(registry, {
    usage: "check",
    summary: "judge the commits since a branch, as a pull request is judged",
    examples: ["registry check --base origin/main --author octocat"],
    load: () => import("../commands/registry-check.ts"),
  })
    .requiredOption("--base <ref>", "the branch that the commits would be merged into")
    .option("--author <login>", "the GitHub login of whoever proposes them")
    .option("--author-id <id>", "their numeric GitHub id, which then decides", wholeNumber(1, Number.MAX_SAFE_INTEGER))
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

  defineCommand(registry, {
    usage: "intake",
    summary: "make entries of the servers in another registry that really start",
    examples: ["registry intake --from https://registry.example.com --limit 20 --write"],
    load: () => import("../commands/registry-intake.ts"),
  })
    .requiredOption("--from <url>", "a registry that speaks the official v0.1 API")
    .option(
      "--limit <n>",
      "how many new servers to try (default: 1000). With 0, it only screens",
      wholeNumber(0, 10_000),
    )
    .addOption(rootOption())
    .option("--write", "write the entries, and remember the refusals and where to go on")
    .option("--allow-network", "reach remote servers");
}
