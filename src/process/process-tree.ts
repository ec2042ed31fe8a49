import { type ChildProcessWithoutNullStreams, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import spawn from "cross-spawn";
import type { ProcessLaunch } from "./launch.ts";
import { killWhenWeEnd, OWNER, TREE_VARIABLE } from "./watchdog.ts";

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Why it never started, or why it was ended. */
  error?: Error;
}

/** A process and all of its descendants. When the first process ends, the others are killed. */
export interface ProcessTree {
  child: ChildProcessWithoutNullStreams;
  /** Settles once nothing of the tree is left and its output has been read. It never rejects. */
  exited: Promise<Exit>;
  /** Closes stdin, then sends SIGTERM, then SIGKILL. */
  stop(): Promise<Exit>;
  /** Kills at once. The reason becomes the exit's `error`. */
  kill(reason?: Error): Promise<Exit>;
}

interface TreeOptions {
  /** Descriptors from 3 on. */
  extraStdio?: ("pipe" | "ipc" | "ignore" | number)[];
  /** The tree has a process namespace of its own, which nothing can leave. */
  isContained?: boolean;
  /** The process group that is asked to end, where that is not the first process's. */
  groupToTerminate?(): number | undefined;
}

const GRACE_MS = 500;
const IS_WINDOWS = process.platform === "win32";
let trees = 0;

/** Starts a command with exactly the launch's `env`: spread `safeEnvironment()` into it. No shell reads the arguments. */
export function spawnTree({ command, args, env, cwd }: ProcessLaunch, options: TreeOptions = {}): ProcessTree {
  const mark = `${OWNER}-${++trees}`;
  const child = spawn(command, args, {
    cwd,
    env: { ...env, [TREE_VARIABLE]: mark },
    stdio: ["pipe", "pipe", "pipe", ...(options.extraStdio ?? [])],
    detached: !IS_WINDOWS,
    windowsHide: true,
  }) as ChildProcessWithoutNullStreams;
  // Writing to a process that has exited fails. That error is ignored, because the exit explains more.
  for (const stream of child.stdio) stream?.on("error", () => {});

  const { pid } = child;
  const release = pid === undefined || IS_WINDOWS ? undefined : killWhenWeEnd(pid);
  let hasEnded = pid === undefined;
  let error: Error | undefined;
  const signalAll = (signal: NodeJS.Signals) => {
    if (hasEnded || pid === undefined) return;
    if (IS_WINDOWS) spawnSync("taskkill", ["/pid", String(pid), "/T", "/F"], { windowsHide: true });
    else for (const target of [-pid, ...(options.isContained ? [] : marked(mark))]) signalIfAlive(target, signal);
  };

  const exited = new Promise<Exit>((resolve) => {
    child.on("error", (cause) => {
      error ??= cause;
    });
    child.on("exit", () => {
      if (!IS_WINDOWS) signalAll("SIGKILL");
      hasEnded = true;
      release?.();
      // A descendant that escaped the kill may hold the pipes open.
      setTimeout(() => setImmediate(() => child.stdio.map((stream) => stream?.destroy())), GRACE_MS * 2).unref();
    });
    child.on("close", (code, signal) => resolve({ code, signal, ...(error && { error }) }));
  });

  const kill = (reason?: Error) => {
    if (!hasEnded) error ??= reason;
    signalAll("SIGKILL");
    return exited;
  };
  const grace = () => Promise.race([exited, delay(GRACE_MS, undefined, { ref: false })]);
  const stop = async () => {
    // Windows finds a process's children only while it lives.
    if (IS_WINDOWS) return kill();
    child.stdin.end();
    await grace();
    const group = options.groupToTerminate?.();
    if (group && !hasEnded) signalIfAlive(-group, "SIGTERM");
    else signalAll("SIGTERM");
    await grace();
    return kill();
  };
  return { child, exited, stop, kill };
}

function signalIfAlive(target: number, signal: NodeJS.Signals): void {
  try {
    process.kill(target, signal);
  } catch {
    // It has already exited.
  }
}

function marked(mark: string): number[] {
  if (process.platform !== "linux") return [];
  const hasMark = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/environ`).includes(`${TREE_VARIABLE}=${mark}\0`);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && hasMark(name))
    .map(Number);
}

/** "exited with code 1" */
export function describeExit({ code, signal, error }: Exit): string {
  if (error) return `${signal ? "was stopped" : "could not be started"} (${error.message})`;
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}
