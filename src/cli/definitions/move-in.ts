import { Argument, type Command, Option } from "commander";
import { CLIENT_IDS } from "../../clients/clients.ts";
import { defineCommand, indexOption } from "../define.ts";

export function defineMoveInCommands(program: Command): void {
  defineCommand(program, {
    usage: "import [file]",
    summary: "add the servers of an mcp_servers.json or of a client's config, pinned where they can be",
    examples: ["import my-agent/mcp_servers.json", "import --client cursor", "import .mcp.json"],
    load: () => import("../commands/import.ts"),
  })
    .addOption(new Option("--client <client>", "read this client's config").choices(CLIENT_IDS))
    .addOption(
      new Option(
        "--scope <scope>",
        "import for the whole machine or for a project; with --client, also which config (default: the file's own)",
      ).choices(["user", "project"]),
    )
    .option("--as-is", "copy each launch, and pin or start nothing")
    .option("-y, --yes", "pin the packages that the registry does not list, too")
    .option("--dry-run", "only say what would be added")
    .addOption(indexOption());

  defineCommand(program, {
    usage: "connect",
    summary: "write the hub into a client's config, and move its servers behind the hub",
    examples: ["connect cursor --move", "connect claude-code --scope project", "connect hive", "connect cursor --undo"],
    load: () => import("../commands/connect.ts"),
  })
    .addArgument(new Argument("<client>", "the client; `hive` is the agent in this folder").choices(CLIENT_IDS))
    .addOption(new Option("--scope <scope>", "which of the client's configs").choices(["user", "project"]))
    .option("--move", "import its servers, and take out each one that works through the hub")
    .option("-y, --yes", "agree to the plan")
    .option("--undo", "bring the config back, and keep what you have changed since")
    .addOption(indexOption());
}
