import type { Command } from "commander";
import { defineCommand, wholeNumber } from "../define.ts";

export function defineHubCommands(program: Command): void {
  defineCommand(program, {
    usage: "log [name]",
    summary: "show the tool calls that went through the hub, or those of one server or tool",
    examples: ["log", "log postgres --follow", "log --summary"],
    load: () => import("../commands/log.ts"),
  })
    .option("-f, --follow", "go on printing calls as they end")
    .option("--summary", "show errors, slow tools, and the tools that were never called with what they cost")
    .option(
      "--last <count>",
      "how many calls to show (default: 50, 10 with --follow, all with --json)",
      wholeNumber(1, 1_000_000),
    );

  defineCommand(program, {
    usage: "token",
    summary: "print the token for `serve --http`",
    examples: ["token", "token --agent ./my-agent"],
    load: () => import("../commands/token.ts"),
  }).option("--agent <dir>", "print one that gives only this agent's selection");
}
