import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { error, FindingError, messageOf } from "../../findings/finding.ts";
import { programPath } from "../../formats/package-root.node.ts";
import type { SkillExecution } from "../../formats/types.ts";
import { callersVariables, safeEnvironment } from "../../process/environment.ts";
import { PYTHON_RUNNER } from "./python-runner.ts";

/** A command that waits for one call, and what it must see in a sandbox. */
export interface Interpreter {
  command: string;
  args: string[];
  readOnly: string[];
}

export const PYTHON = process.platform === "win32" ? "python" : "python3";

const WHERE_IT_IS = "import sys; print(sys.executable, sys.base_prefix, sep='\\n')";

/** Every sandbox has these, and each further mount costs time. */
const SYSTEM_PATH = /^\/usr(\/local)?\/(bin|lib|lib64)(\/|$)/;

/** What is on PATH may be a version manager's shim, which is slow and does not work in a sandbox. */
async function findPython(): Promise<Interpreter> {
  const env = { ...safeEnvironment(), ...callersVariables(/^(PYENV|ASDF|MISE)_/) };
  const asked = promisify(execFile)(PYTHON, ["-I", "-S", "-X", "utf8", "-c", WHERE_IT_IS], { env, timeout: 30_000 });
  const { stdout } = await asked.catch((cause) => {
    python = undefined;
    throw new FindingError(
      error("SKILL_NOT_RUNNABLE", {
        what: `${PYTHON} cannot be started`,
        why: "The skill is a python-script.",
        detail: messageOf(cause),
        fix: `Install Python 3.8 or later, so that ${PYTHON} is on PATH.`,
      }),
    );
  });
  const [executable = "", base = ""] = stdout.trim().split(/\r?\n/);
  const environment = join(executable, "../..");
  const isVirtual = existsSync(join(environment, "pyvenv.cfg"));
  const command = isVirtual ? executable : realpathSync(executable);
  const parts = isVirtual
    ? [base, environment].flatMap((prefix) => ["bin", "lib", "lib64", "pyvenv.cfg"].map((part) => join(prefix, part)))
    : [command, join(base, "lib"), join(base, "lib64")];
  return {
    command,
    args: ["-I", "-S", "-B", "-u", "-X", "utf8", "-c", PYTHON_RUNNER],
    readOnly: parts.filter((path) => !SYSTEM_PATH.test(path) && existsSync(path)),
  };
}

let python: Promise<Interpreter> | undefined;

export async function interpreterFor({ type }: SkillExecution, isSandboxed: boolean): Promise<Interpreter> {
  if (type === "python-script") {
    python ??= findPython();
    return python;
  }
  const runner = programPath("skill-runner");
  return { command: isSandboxed ? "node" : process.execPath, args: [runner], readOnly: [runner] };
}
