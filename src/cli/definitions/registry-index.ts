import type { Command } from "commander";
import { defineCommand, rootOption } from "../define.ts";

export function defineIndexCommand(_program: Command, registry: Command): void {
  defineCommand(registry, {
    usage: "index",
    summary: "write registry_index.json",
    examples: ["registry index", "registry index --out /srv/www/registry_index.json"],
    load: () => import("../commands/registry-index.ts"),
  })
    .option("--out <file>", "where to write it (default: the registry's root)")
    .addOption(rootOption());
}
