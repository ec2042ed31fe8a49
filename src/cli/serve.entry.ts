// `serve` has a bundle of its own. A client waits for its start, and that takes longer for every name in the bundle.
import { defineServeCommand } from "./definitions/serve.ts";
import { rootCommand } from "./root-command.ts";
import { runProgram } from "./run-program.ts";

const program = rootCommand();
defineServeCommand(program);
runProgram(program);
