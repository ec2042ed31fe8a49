import { join } from "shlex";
import type { Launch } from "./resolve.ts";

/** Words as a POSIX shell would need them typed. */
export const shellLine = (words: readonly string[]): string => join(words);

/** A command for the user to run, safe to paste whatever a name holds. `NAME=…` is for the user to fill in. */
export const commandLine = (...words: string[]): string =>
  ["hive-mcp", ...words].map((word) => (/^[\w-]+=…$/.test(word) ? word : shellLine([word]))).join(" ");

/** What will run, or else where the requests will go, for a person to read. */
export function describeLaunch(launch: Launch): string {
  if (launch.transport !== "stdio" && !launch.process) return launch.socketPath ?? launch.url;
  const { command = "", args = [] } = launch.process ?? {};
  return shellLine([command, ...args]);
}
