import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { error, FindingError } from "../findings/finding.ts";
import { MEGABYTE } from "../formats/limits.ts";
import { guardNetwork, inGuardedNamespace, RESOLVER_FILES } from "./guard/guard.ts";
import { type NetworkPolicy, NO_HOSTS } from "./guard/policy.ts";
import type { ProcessLaunch } from "./launch.ts";
import { fileSystemOptions, type Mount, NODE_FOLDER } from "./mounts.ts";
import { describeExit, type ProcessTree, spawnTree } from "./process-tree.ts";
import { keepTail } from "./tail.ts";

const DEFAULT_CAPS = { memoryBytes: 4096 * MEGABYTE, diskBytes: 2048 * MEGABYTE, processes: 1024 };
const DISK_CHECK_MS = 2000;

export interface Sandbox {
  /** Files and folders that it sees, at their own absolute paths. Besides them it has only the system's programs. */
  readOnly?: string[];
  writable?: string[];
  /** What it sees at another path than the machine has it, and what is hidden from it. */
  mounts?: Mount[];
  /**
   * What the network guard lets it reach. `machine` is the machine's own network, loopback included, with no guard.
   * Left out, it has no network.
   */
  network?: NetworkPolicy | "machine";
  /** Memory is for each process; disk is for each temporary folder, and for the writable ones together. */
  caps?: Partial<typeof DEFAULT_CAPS> | "none";
  hostname?: string;
  /** Runs when all of its processes have ended. */
  onEnd?: () => void;
}

/** Descriptors of bubblewrap's, after 3 for its options and 4 for the caller. */
const [INFO, GO_AHEAD] = [5, 6];

const SANDBOX_HOME = "/home/sandbox";

export const SANDBOX_PATH = `${NODE_FOLDER}:/usr/local/bin:/usr/bin:/bin`;

const capsOf = ({ caps }: Sandbox) => (caps === "none" ? undefined : { ...DEFAULT_CAPS, ...caps });

function resolverMounts(network: Sandbox["network"]): Mount[] {
  if (network !== "machine") return RESOLVER_FILES;
  return RESOLVER_FILES.filter(({ path }) => existsSync(path)).map(({ path }) => ({ path, source: path }));
}

function bubblewrapOptions({ env, cwd }: ProcessLaunch, sandbox: Sandbox): string[] {
  const { readOnly = [], writable = [], network, hostname = "localhost" } = sandbox;
  const variables = { PATH: SANDBOX_PATH, HOME: SANDBOX_HOME, LANG: "C.UTF-8", ...env };
  const mounts = [
    ...readOnly.map((path) => ({ path, source: path })),
    ...writable.map((path) => ({ path, source: path, isWritable: true })),
    ...(sandbox.mounts ?? []),
  ];
  const replacements = resolverMounts(network).filter(({ path }) => !mounts.some((mount) => mount.path === path));
  const temporary = { paths: ["/tmp", "/dev/shm", SANDBOX_HOME], bytes: capsOf(sandbox)?.diskBytes };
  return [
    ["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ["--uid", String(process.getuid?.()), "--gid", String(process.getgid?.()), "--hostname", hostname],
    // With a guard, the network that it shares is the guard's namespace. It waits there until the guard listens.
    network ? ["--share-net", ...(network === "machine" ? [] : ["--block-fd", String(GO_AHEAD)])] : [],
    fileSystemOptions({ mounts, replacements, temporary }),
    ["--info-fd", String(INFO), "--chdir", cwd ?? SANDBOX_HOME, "--clearenv"],
    Object.entries(variables).flatMap((variable) => ["--setenv", ...variable]),
  ].flat();
}

/**
 * Starts a command in bubblewrap, with an empty home and the launch's `env` alone. Call `requireSandbox` first.
 * `descriptor` is open in there as number 4.
 */
export function spawnSandboxed(launch: ProcessLaunch, sandbox: Sandbox, descriptor?: number | "pipe"): ProcessTree {
  const caps = capsOf(sandbox);
  const options = bubblewrapOptions(launch, sandbox);
  if (options.some((option) => option.includes("\0"))) throw new TypeError("A variable or a path holds a null byte");

  // `--as` would break Node, which reserves far more addresses than it uses.
  const limits = caps ? [`--data=${caps.memoryBytes}`, `--fsize=${caps.diskBytes}`, `--nproc=${caps.processes}`] : [];
  const args = ["--args", "3", "--", "/usr/bin/prlimit", "--core=0", ...limits, "--", launch.command, ...launch.args];
  const policy = sandbox.network === "machine" ? undefined : sandbox.network;
  let info = "";
  const tree = spawnTree(
    {
      command: "bwrap",
      args: policy ? inGuardedNamespace(policy, ["bwrap", ...args]) : args,
      env: { PATH: process.env.PATH ?? "" },
    },
    {
      extraStdio: ["pipe", descriptor ?? "ignore", "pipe", ...(policy ? (["pipe", "ipc"] as const) : [])],
      isContained: true,
      // Bubblewrap passes no signal on, and kills the sandbox when it gets one.
      groupToTerminate: () => Number(/"child-pid": (\d+)/.exec(info)?.[1]) || undefined,
    },
  );
  const pipes: unknown[] = tree.child.stdio;
  (pipes[INFO] as Readable).on("data", (text) => {
    info += text;
  });
  if (policy) guardNetwork(tree.child, policy, () => (pipes[GO_AHEAD] as Writable).end("\n"));
  // Through a pipe, the variables are neither in the process list nor in effect on bubblewrap itself.
  (pipes[3] as Writable).end(`${options.join("\0")}\0`);
  if (caps && sandbox.writable?.length) capDisk(tree, sandbox.writable, caps.diskBytes);
  void tree.exited.then(sandbox.onEnd);
  return tree;
}

/** A folder of the machine has no quota, so it is measured while the tree runs. */
function capDisk(tree: ProcessTree, folders: string[], diskBytes: number): void {
  const measure = () =>
    execFile("du", ["-skc", "--", ...folders], (_unreadable, listing) => {
      if (Number(/(\d+)\s+\S+\s*$/.exec(listing)?.[1]) * 1024 <= diskBytes) return;
      void tree.kill(new Error(`it wrote more than ${diskBytes / MEGABYTE} MB`));
    });
  const timer = setInterval(measure, DISK_CHECK_MS);
  void tree.exited.then(() => clearInterval(timer));
}

async function trySandbox(network?: NetworkPolicy): Promise<string | undefined> {
  if (process.platform !== "linux") return "bubblewrap runs only on Linux";
  // Were our Node unable to start in there, every entry would seem to fail.
  const tree = spawnSandboxed({ command: "node", args: ["--version"], env: {} }, { network });
  const output = keepTail(tree.child.stdout, tree.child.stderr);
  const exit = await tree.exited;
  return exit.code === 0 ? undefined : output() || `bwrap ${describeExit(exit)}`;
}

const trials: Partial<Record<"plain" | "guarded", Promise<string | undefined>>> = {};

/** Why no sandbox can be made on this machine, or undefined when one can. Some systems forbid only the guarded kind. */
export function sandboxProblem(kind: "plain" | "guarded" = "plain"): Promise<string | undefined> {
  trials[kind] ??= trySandbox(kind === "guarded" ? NO_HOSTS : undefined).then((problem) => {
    if (problem && !isLastingProblem(problem)) trials[kind] = undefined;
    return problem;
  });
  return trials[kind];
}

/** Whether the machine lacks or forbids the sandbox. A shortage of memory or processes may pass. */
export const isLastingProblem = (problem: string): boolean =>
  /only on Linux|ENOENT|No such file|permission|not permitted|not allow|not support|Unknown option|setuid|ENOSPC|No space left|EACCES|EPERM|shared librar/i.test(
    problem,
  );

export const HOW_TO_GET_A_SANDBOX =
  "On Linux, run `sudo apt-get install bubblewrap`. Ubuntu 24.04 also needs `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`.";

export async function requireSandbox(): Promise<void> {
  const problem = await sandboxProblem("guarded");
  if (!problem) return;
  throw new FindingError(
    error("SANDBOX_UNAVAILABLE", {
      what: "No sandbox can be made on this machine",
      why: "A listed server is a stranger's code, and never runs without one.",
      detail: problem,
      fix: HOW_TO_GET_A_SANDBOX,
    }),
  );
}
