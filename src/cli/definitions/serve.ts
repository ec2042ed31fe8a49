import type { Command } from "commander";
import { defineCommand, indexOption, wholeNumber } from "../define.ts";

const DAY_SECONDS = 86_400;

export function defineServeCommand(program: Command): void {
  defineCommand(program, {
    usage: "serve",
    summary: "be one MCP server in front of the installed ones",
    examples: [
      "serve --agent ./my-agent",
      "serve --http 4800 --compact",
      "serve --skills ./skills",
      "serve --discover",
    ],
    load: () => import("../commands/serve.ts"),
  })
    .option("--agent <dir>", "serve the selection in this folder's mcp_registry.json (default: every enabled server)")
    .option(
      "--http <port>",
      "serve Streamable HTTP on this loopback port in place of stdio; 0 picks one",
      wholeNumber(0, 65_535),
    )
    .option("--skills <dir>", "serve the skills in this folder (default: the installed ones)")
    .option("--allow-upload", "with --http, let the owner's token upload skills, which is to run new code")
    .option("--compact", "show three tools that find, describe and call the others")
    .option("--catalog", "add tools that search the registry and describe an entry")
    .addOption(indexOption())
    .option("--discover", "add tools that list the running HTTP hubs and connect to one")
    .option(
      "--idle-timeout <seconds>",
      "stop a server that nobody has used for this long",
      wholeNumber(1, DAY_SECONDS),
      300,
    )
    .option(
      "--call-timeout <seconds>",
      "give up on a call with no answer or progress",
      wholeNumber(1, DAY_SECONDS),
      300,
    )
    .option("--max-sessions <count>", "the HTTP sessions that one token may have", wholeNumber(1, 100_000), 256)
    .option("--log-arguments", "keep each call's arguments in the call log, with secrets masked");
}
