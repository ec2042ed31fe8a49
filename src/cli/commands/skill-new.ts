import { resolve } from "node:path";
import which from "which";
import { shownPath } from "../../formats/files.node.ts";
import { commandLine } from "../../launch/shell.ts";
import { PYTHON } from "../../skills/run/interpreters.ts";
import { type Language, scaffoldSkill } from "../../skills/scaffold.ts";
import type { Outcome } from "../outcome.ts";

export function run(name: string, options: { language?: Language }): Outcome {
  const folder = resolve(name);
  const files = scaffoldSkill(folder, options.language ?? (which.sync(PYTHON, { nothrow: true }) ? "python" : "node"));
  const trial = commandLine("skill", "run", shownPath(folder), "--input", '{"name": "Ada"}');
  return {
    json: { folder, files },
    text: () => [...files.map((file) => `Wrote ${file}`), `Try it: ${trial}`].join("\n"),
  };
}
