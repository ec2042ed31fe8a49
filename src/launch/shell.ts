import { join } from "shlex";
import type { Launch } from "./resolve.ts";

/** Words as a POSIX shell would need them typed. */
export const shellLine = (words: readonly string[]): string => join(words);

const PROGRAM = "hive-mcp";

/** A command for the user to run, safe to paste whatever a name holds. `NAME=…` is for the user to fill in. */
export const commandLine = (...words: string[]): string =>
  [PROGRAM, ...words].map((word) => (/^[\w-]+=…$/.test(word) ? word : shellLine([word]))).join(" ");

/** Whether a text is a line that `commandLine` writes, as opposed to a sentence. */
export const isCommandLine = (text: string): boolean => text.split(" ", 1)[0] === PROGRAM;

/** What will run, or else where the requests will go, for a person to read. */
export function describeLaunch(launch: Launch): string {
  if (launch.transport !== "stdio" && !launch.process) return launch.socketPath ?? launch.url;
  const { command = "", args = [] } = launch.process ?? {};
  return shellLine([command, ...args]);
}
