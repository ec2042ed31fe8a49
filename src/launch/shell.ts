import { join } from "shlex";
import type { Launch } from "./resolve.ts";

/** Words as a POSIX shell would need them typed. */
export const shellLine = (words: readonly string[]): string => join(words);

/** What will run, or else where the requests will go, for a person to read. */
export function describeLaunch(launch: Launch): string {
  if (launch.transport !== "stdio" && !launch.process) return launch.socketPath ?? launch.url;
  const { command = "", args = [] } = launch.process ?? {};
  return shellLine([command, ...args]);
}
