import { Command } from "commander";
import { version } from "../../package.json";

/** `hive-mcp` itself, with no command yet. */
export const rootCommand = (): Command =>
  new Command("hive-mcp")
    .description("Find, install, check and serve MCP servers that are known to start.")
    .version(version)
    // So that `install --version X` is the command's option and not the program's.
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see the options and an example.")
    .exitOverride();
