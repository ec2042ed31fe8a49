// `validate` has a bundle of its own, as `serve` has: an editor or a git hook runs it at every save.
import { defineValidateCommand } from "./definitions/validate.ts";
import { rootCommand } from "./root-command.ts";
import { runProgram } from "./run-program.ts";

const program = rootCommand();
defineValidateCommand(program);
runProgram(program);
