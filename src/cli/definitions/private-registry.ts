import type { Command } from "commander";
import { defineCommand, repeated, rootOption } from "../define.ts";

export function definePrivateRegistryCommands(_program: Command, registry: Command): void {
  defineCommand(registry, {
    usage: "init <dir>",
    summary: "make a registry of your own: data, and workflows that call ours",
    examples: ["registry init acme-mcp --upstream default --include memory,playwright", "registry init . --upgrade"],
    load: () => import("../commands/registry-init.ts"),
  })
    .option("--upstream <file|url>", "an index to take entries from; `default` is the public one")
    .option("--include <names>", "the entries to take from it, with commas between them", repeated)
    .option("--repository <owner/name>", "the GitHub repository that will hold the registry")
    .option("--ref <tag|commit>", "the version of the workflows to call (default: this command's)")
    .option("--upgrade", "in an existing registry, write only the workflows again");

  defineCommand(registry, {
    usage: "pull",
    summary: "bring the entries that are included from upstream registries up to date",
    examples: ["registry pull", "registry pull --write"],
    load: () => import("../commands/registry-pull.ts"),
  })
    .option("--write", "write the manifests, contracts and locks")
    .addOption(rootOption());
}
