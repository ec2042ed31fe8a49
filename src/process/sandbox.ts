import { execFile } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { error, FindingError } from "../findings/finding.ts";
import { MEGABYTE } from "../formats/limits.ts";
import { guardNetwork, inGuardedNamespace, RESOLVER_FILES } from "./guard/guard.ts";
import { type NetworkPolicy, NO_HOSTS } from "./guard/policy.ts";
import type { ProcessLaunch } from "./launch.ts";
import { describeExit, type ProcessTree, spawnTree } from "./process-tree.ts";
import { keepTail } from "./tail.ts";

const DEFAULT_CAPS = { memoryBytes: 4096 * MEGABYTE, diskBytes: 2048 * MEGABYTE, processes: 1024 };
const DISK_CHECK_MS = 2000;

export interface Sandbox {
  /** Files and folders that it sees, at their own absolute paths. Besides them it has only the system's programs. */
  readOnly?: string[];
  writable?: string[];
  /**
   * What the network guard lets it reach. `machine` is the machine's own network, loopback included, with no guard.
   * Left out, it has no network.
   */
  network?: NetworkPolicy | "machine";
  /** Memory is for each process; disk is for each temporary folder, and for the writable ones together. */
  caps?: Partial<typeof DEFAULT_CAPS>;
}

/** Descriptors of bubblewrap's, after 3 for its options and 4 for the caller. */
const [INFO, GO_AHEAD] = [5, 6];

const SANDBOX_HOME = "/home/sandbox";

/** The Node that runs us is `node` in there, wherever it is installed. */
const NODE_FOLDER = "/opt/node/bin";
export const SANDBOX_PATH = `${NODE_FOLDER}:/usr/local/bin:/usr/bin:/bin`;

/** Not all of /usr or /etc: checkouts live in /usr/src, and tokens in /usr/etc/npmrc. */
const SYSTEM = [
  ...["", "/usr", "/usr/local"].flatMap((prefix) =>
    ["bin", "sbin", "lib", "lib64", "libexec", "share", "include"].map((name) => `${prefix}/${name}`),
  ),
  ...["alternatives", "ld.so.cache", "ssl/certs", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust"].map(inEtc),
  ...["passwd", "group", "os-release", "mime.types"].map(inEtc),
];

function inEtc(name: string): string {
  return `/etc/${name}`;
}

function systemMount(path: string): string[] {
  if (!existsSync(path)) return [];
  const isAlias = !path.startsWith("/etc/") && lstatSync(path).isSymbolicLink();
  return isAlias ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path];
}

/** A Node such as conda's loads libraries from its own prefix. Only those are shown: the rest may be the user's. */
function nodeMounts(): string[] {
  const folder = join(process.execPath, "..", "..", "lib");
  const libraries = existsSync(folder) ? readdirSync(folder).filter((name) => /\.so\.\d+$/.test(name)) : [];
  return [
    ["--ro-bind", process.execPath, `${NODE_FOLDER}/node`],
    ...libraries.map((name) => ["--ro-bind-try", join(folder, name), join(NODE_FOLDER, "..", "lib", name)]),
  ].flat();
}

function networkOptions(network: Sandbox["network"]): string[] {
  if (network === "machine") return ["--share-net", ...RESOLVER_FILES.flatMap(({ path }) => systemMount(path))];
  const resolver = RESOLVER_FILES.flatMap(({ source, path }) => ["--ro-bind", source, path]);
  // The network that it shares is the guard's namespace. It waits there until the guard listens.
  return network ? [...resolver, "--share-net", "--block-fd", String(GO_AHEAD)] : resolver;
}

function bubblewrapOptions({ env, cwd }: ProcessLaunch, sandbox: Sandbox, diskBytes: number): string[] {
  const variables = { PATH: SANDBOX_PATH, HOME: SANDBOX_HOME, LANG: "C.UTF-8", ...env };
  return [
    ["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ["--hostname", "localhost", "--proc", "/proc", "--dev", "/dev"],
    ["--uid", String(process.getuid?.()), "--gid", String(process.getgid?.()), "--info-fd", String(INFO)],
    SYSTEM.flatMap(systemMount),
    networkOptions(sandbox.network),
    nodeMounts(),
    ["/tmp", "/dev/shm", SANDBOX_HOME].flatMap((path) => ["--size", String(diskBytes), "--tmpfs", path]),
    (sandbox.readOnly ?? []).flatMap((path) => ["--ro-bind", path, path]),
    (sandbox.writable ?? []).flatMap((path) => ["--bind", path, path]),
    ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", cwd ?? SANDBOX_HOME, "--clearenv"],
    Object.entries(variables).flatMap((variable) => ["--setenv", ...variable]),
  ].flat();
}

/**
 * Starts a command in bubblewrap, with an empty home and the launch's `env` alone. Call `requireSandbox` first.
 * `descriptor` is open in there as number 4.
 */
export function spawnSandboxed(launch: ProcessLaunch, sandbox: Sandbox, descriptor?: number | "pipe"): ProcessTree {
  const { memoryBytes, diskBytes, processes } = { ...DEFAULT_CAPS, ...sandbox.caps };
  const options = bubblewrapOptions(launch, sandbox, diskBytes);
  if (options.some((option) => option.includes("\0"))) throw new TypeError("A variable or a path holds a null byte");

  // `--as` would break Node, which reserves far more addresses than it uses.
  const limits = [`--data=${memoryBytes}`, `--fsize=${diskBytes}`, `--nproc=${processes}`, "--core=0"];
  const args = ["--args", "3", "--", "/usr/bin/prlimit", ...limits, "--", launch.command, ...launch.args];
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
  if (sandbox.writable?.length) capDisk(tree, sandbox.writable, diskBytes);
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
  trials[kind] ??= trySandbox(kind === "guarded" ? NO_HOSTS : undefined);
  return trials[kind];
}

export async function requireSandbox(): Promise<void> {
  const problem = await sandboxProblem("guarded");
  if (!problem) return;
  throw new FindingError(
    error("SANDBOX_UNAVAILABLE", {
      what: "No sandbox can be made on this machine",
      why: "A listed server is a stranger's code, and never runs without one.",
      detail: problem,
      fix: "On Linux, run `sudo apt-get install bubblewrap`. Ubuntu 24.04 also needs `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`.",
    }),
  );
}
