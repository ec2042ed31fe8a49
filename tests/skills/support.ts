import { readdirSync, readFileSync } from "node:fs";
import { zipSync } from "fflate";
import { dump } from "js-yaml";
import { sandboxProblem } from "../../src/process/sandbox.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { tempFolder } from "../support/folders.ts";

export const hasSandbox = Boolean(process.env.CI) || !(await sandboxProblem());

export const skillText = (fields, body = "Use it well.") =>
  `---\n${dump(fields, { skipInvalid: true })}---\n\n${body}\n`;

/** The files of a tool whose script is `source`. The file's name gives its language. */
export const toolFiles = (name, file, source, { execution = {}, ...fields } = {}) => ({
  "SKILL.md": skillText({
    name,
    version: "1.0.0",
    description: `The ${name} skill`,
    execution: {
      type: file.endsWith(".py") ? "python-script" : "node-script",
      entrypoint: `scripts/${file}:run`,
      ...execution,
    },
    ...fields,
  }),
  [`scripts/${file}`]: source,
});

/** A tool that returns its `text` after a prefix. */
export const echoFiles = (name, prefix = "", fields = {}) =>
  toolFiles(name, "main.cjs", `exports.run = ({ text }) => ({ said: ${JSON.stringify(prefix)} + text });`, {
    inputs: [{ name: "text", type: "string", required: true }],
    outputs: [{ name: "said", type: "string" }],
    ...fields,
  });

export const under = (prefix, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [prefix + path, content]));

export function skillOf(files) {
  const { skill, findings } = loadSkill(tempFolder(files));
  if (!skill) throw new Error(JSON.stringify(findings));
  return skill;
}

/** A value is a text, bytes, or fflate's `[bytes, options]`. */
export const zipOf = (files) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.entries(files).map(([path, content]) => [
          path,
          typeof content === "string" ? Buffer.from(content) : content,
        ]),
      ),
    ),
  );

/** How many processes have this word in their command line or environment, in a sandbox or not. */
export const processesWith = (word, part = "cmdline") =>
  readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/${part}`).includes(word);
    } catch {
      return false;
    }
  }).length;
