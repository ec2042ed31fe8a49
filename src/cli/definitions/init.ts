import type { Command } from "commander";
import { ADAPTERS, INIT_ECOSYSTEMS } from "../../ecosystems/adapters.ts";
import { defineCommand, repeated, rootOption, wholeNumber } from "../define.ts";

export function defineInitCommands(program: Command): void {
  const init = defineCommand(program, {
    usage: "init [command...]",
    summary: "start a server and write its entry, from a package, a URL, a server.json or a command",
    examples: [
      "init --npm @acme/weather-mcp --credential WEATHER_API_KEY",
      "init --pip weather-mcp -- --stdio",
      'init --server-url https://mcp.example.com/mcp --header "Authorization: Bearer {API_TOKEN}" --env API_TOKEN',
      "init --from server.json",
      "init --installed weather",
      "init -- node server.js",
    ],
    load: () => import("../commands/init.ts"),
  });
  for (const ecosystem of INIT_ECOSYSTEMS)
    init.option(
      `--${ecosystem} <package>`,
      `${ADAPTERS[ecosystem].packageNoun}; what follows -- are the server's arguments`,
    );
  init
    .option("--server-url <url>", "a running server's MCP endpoint")
    .option("--from <file>", "a server.json of the official MCP registry")
    .option(
      "--installed <name>",
      "an unlisted server that you have installed, with its version, arguments and variables",
    )
    .option("--header <name: value>", "a header for --server-url, with {NAME} for a credential (repeatable)", repeated)
    .option("--credential <name[: text]>", "a secret variable that users supply (repeatable)", repeated)
    .option("--setting <name[: text]>", "a variable that users supply, which is not secret (repeatable)", repeated)
    .option("--folder <name[: text]>", "a folder that users choose (repeatable)", repeated)
    .option("--example <name=value>", "a fake value for a variable whose form the server checks (repeatable)", repeated)
    .option("--env <name[=value]>", "a real value for this run, which is never recorded (repeatable)", repeated)
    .option("--name <name>", "the entry's permanent name, in kebab-case")
    .option("--display-name <text>", "the name that people read")
    .option("--description <text>", "what the server lets an agent do")
    .option("--author <name>", "who makes the server")
    .option("--maintainer <login|email>", "who looks after the entry")
    .option("--repository <url>", "the server's source code, or its home page")
    .option("--license <spdx>", "the server's licence")
    .option("--category <name>", "a category of the taxonomy (repeatable)", repeated)
    .option("--tag <name>", "a tag of the taxonomy (repeatable)", repeated)
    .option("--sandbox", "install and start the server in the sandbox, as the registry does")
    .option("--timeout <seconds>", "how long the server may take to answer", wholeNumber(1, 600))
    .addOption(rootOption());
}
