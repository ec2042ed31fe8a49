import { homedir } from "node:os";
import { split } from "shlex";
import { error, FindingError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { redactValues } from "../../findings/tokens.ts";
import { errorCode } from "../../formats/files.node.ts";
import { describeExit } from "../../process/process-tree.ts";
import { absolutePath } from "../state/home.ts";
import { capture } from "./capture.ts";

const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs;

/** Whether a shell would do more with this line than split it into words. It expands `$` between double quotes too. */
const needsShell = (line: string): boolean =>
  /[|&;<>$`\n]/.test(line.replace(QUOTED, (part) => (part.startsWith('"') ? part.replace(/\\.|[^$`]/gs, "") : "")));

/** The program and its arguments, or why the line cannot be run. */
function wordsOf(line: string): string[] | string {
  if (line.includes("{")) return "has a brace in it";
  if (needsShell(line)) return "has a pipe, a variable or another character that only a shell understands";
  try {
    // On Windows a backslash is not an escape.
    const words = split(process.platform === "win32" ? line.replaceAll("\\", "\\\\") : line);
    return words.length > 0 ? words.map((word) => (word.startsWith("~/") ? absolutePath(word) : word)) : "is empty";
  } catch {
    return "has a quote that is not closed";
  }
}

/** What the command of a `${cmd:…}` prints, without the last line end. It runs in the project's folder, or else the home. */
export async function readFromCommand(line: string, { name, project }: { name: string; project?: string }) {
  const failure = (problem: string, fix: string, detail?: string) =>
    new FindingError(
      error("SECRET_COMMAND_FAILED", {
        what: `The command ${quoted(line)} ${problem}`,
        why: `${quoted(name)} takes a value from it, and does not start without that.`,
        fix,
        ...(detail && { detail }),
      }),
    );
  const words = wordsOf(line);
  if (typeof words === "string")
    throw failure(words, "No shell reads it. Put plain text in single quotes, or move the command into a script.");

  const [command = "", ...args] = words;
  const result = await capture({ command, args, env: {}, cwd: project ?? homedir() });
  const value = result.stdout.replace(/\r?\n$/, "");
  const tryIt = "Run it in a terminal, and unlock or sign in if it asks. Then try again.";
  if (errorCode(result.error) === "ENOENT")
    throw failure("was not found", "Give the program's full path: an app that starts hive-mcp may have a short PATH.");
  if (result.error || result.code !== 0)
    throw failure(describeExit(result), tryIt, redactValues(result.stderr, [value]));
  if (value === "" || value.includes("\0")) throw failure("printed no text", tryIt);
  return value;
}
