import type { Command } from "commander";
import { defineCommand, rootOption } from "../define.ts";

export function defineSiteCommands(_program: Command, registry: Command): void {
  defineCommand(registry, {
    usage: "build",
    summary: "validate the registry, and write its index, site and static API",
    examples: ["registry build", "registry build --out public --site-url https://mcp.example.com/registry/"],
    load: () => import("../commands/registry-build.ts"),
  })
    .option("--out <dir>", "a new or empty folder, or an earlier build (default: dist in the registry)")
    .option("--site-url <url>", "the site's address, base path included (default: from registry/settings.json)")
    .addOption(rootOption());
}
