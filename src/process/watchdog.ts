import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { resolve } from "node:path";

/** Every process of a tree inherits this variable, so on Linux one that leaves its process group is still found. */
export const TREE_VARIABLE = "HIVE_MCP_TREE";

/** Identifies the process trees that this process started. */
export const OWNER = `${process.pid}-${Date.now().toString(36).slice(-5)}`;

/** How the names of this process's temporary folders start. The watchdog removes those that are left. */
export const FOLDER_PREFIX = resolve(tmpdir(), `hive-mcp-${OWNER}-`);

/** The watchdog reads lists of process groups, and kills the last list when its stdin closes, as it does when we exit. */
const SCRIPT = `
while read -r line; do groups=$line; done
[ -z "$groups" ] || for signal in TERM KILL; do
  strays=$(grep -lsz "^${TREE_VARIABLE}=${OWNER}-" /proc/[0-9]*/environ | cut -d/ -f3)
  for target in $groups $strays; do kill -s $signal -- $target; done
  [ $signal = KILL ] || sleep 0.5
done
for folder in "$1"??????; do [ ! -d "$folder" ] || [ -L "$folder" ] || { chmod -R u+rwX "$folder"; rm -rf "$folder"; }; done`;

const groups = new Set<number>();
let input: Socket | undefined;

function startWatchdog(): Socket {
  const watchdog = spawn("/bin/sh", ["-c", SCRIPT, "watchdog", FOLDER_PREFIX], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
    cwd: "/",
    env: { PATH: process.env.PATH },
  });
  const forget = () => {
    input = undefined;
  };
  watchdog.on("error", forget).on("exit", forget).unref();
  return (watchdog.stdin as Socket).on("error", forget).unref();
}

function report(): void {
  input ??= startWatchdog();
  input.write(`${[...groups].map((group) => `-${group}`).join(" ")}\n`);
}

/** Kills a process group when this process ends, even by SIGKILL. Returns a function that cancels this. */
export function killWhenWeEnd(group: number): () => void {
  groups.add(group);
  report();
  return () => {
    groups.delete(group);
    report();
  };
}
