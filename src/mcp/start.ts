import type { Transport } from "@modelcontextprotocol/client";
import { adapterOfRunner } from "../ecosystems/adapters.ts";
import { MEGABYTE } from "../formats/limits.ts";
import type { Launch } from "../launch/resolve.ts";
import { safeEnvironment } from "../process/environment.ts";
import type { ProcessLaunch } from "../process/launch.ts";
import { type Exit, type ProcessTree, spawnTree } from "../process/process-tree.ts";
import { type Sandbox, spawnSandboxed } from "../process/sandbox.ts";
import { keepTail } from "../process/tail.ts";
import { privateFolder, removeFolder } from "../process/temp-folders.ts";
import { addressOf, type LaunchPlan, type PlacedLaunch, placeLaunch, socketIn, untilListening } from "./address.ts";
import type { HttpChannel, HttpOptions } from "./http-channel.ts";
import { spawnBehindRelay } from "./relay.ts";
import { stdioChannel } from "./stdio-transport.ts";

const MAX_MESSAGE_BYTES = 64 * MEGABYTE;

export interface StartOptions extends HttpOptions {
  sandbox?: Sandbox;
  maxMessageBytes?: number;
}

export interface StartedServer {
  /** With the port or socket that was chosen. */
  launch: Launch;
  pid?: number;
  /** Waits until a locally started server listens. `connect` does so itself. */
  ready(signal: AbortSignal): Promise<void>;
  /** A new transport, not yet started. It closes when the process exits, but closing it does not stop the process. */
  openTransport(): Transport;
  /** For any transport but stdio. */
  http?: HttpChannel;
  /** Settles when the process has ended. A remote server has none. */
  exited?: Promise<Exit>;
  /** The end of its error output. It may hold secrets: pass it through `redactValues`. */
  stderr(): string;
  /** The first lines of a stdio server's stdout that were not protocol. */
  noise: readonly string[];
  /** Leaves no process, connection or socket behind. `now` skips the time that a server gets to end by itself. */
  stop(how?: "now"): Promise<void>;
}

const spawnServer = (launch: ProcessLaunch, sandbox: Sandbox | undefined): ProcessTree =>
  sandbox
    ? spawnSandboxed(launch, sandbox)
    : spawnTree({
        ...launch,
        env: { ...safeEnvironment(adapterOfRunner(launch.command)?.runner.settings), ...launch.env },
      });

/** Starts the process of a launch, if it has one, with its own variables and a few safe ones. Nothing is sent yet. */
export async function startServer(target: Launch | LaunchPlan, options: StartOptions = {}): Promise<StartedServer> {
  const { maxMessageBytes = MAX_MESSAGE_BYTES } = options;
  const placed: PlacedLaunch = "manifest" in target ? await placeLaunch(target) : { launch: target };
  const { launch, folder, sandbox = options.sandbox } = placed;
  let tree: ProcessTree | undefined;
  let http: HttpChannel | undefined;
  const stop = async (how?: "now") => {
    await Promise.all([http?.close(), how === "now" ? tree?.kill() : tree?.stop()]);
    if (folder) removeFolder(folder);
  };

  if (launch.transport === "stdio") {
    tree = spawnServer(launch.process, sandbox);
    const { open, noise } = stdioChannel(tree, maxMessageBytes);
    const { child, exited } = tree;
    const stderr = keepTail(child.stderr);
    return { launch, pid: child.pid, ready: async () => {}, openTransport: open, exited, stderr, noise, stop };
  }

  const { httpChannel } = await import("./http-channel.ts");
  let reached = launch;
  if (launch.process && sandbox) {
    const writable = [...(sandbox.writable ?? []), ...(folder ? [folder] : [])];
    const relayFolder = privateFolder();
    const socketPath = socketIn(relayFolder, "relay");
    tree = await spawnBehindRelay(launch.process, { ...sandbox, writable }, { inside: addressOf(launch), socketPath });
    void tree.exited.then(() => removeFolder(relayFolder));
    reached = { ...launch, socketPath };
  } else if (launch.process) tree = spawnServer(launch.process, undefined);

  const channel = httpChannel(reached, options, maxMessageBytes);
  http = channel;
  let current: Transport | undefined;
  void tree?.exited.then(() => current?.close());
  return {
    launch,
    pid: tree?.child.pid,
    ready: async (signal) => tree && untilListening(addressOf(reached), signal),
    openTransport() {
      current = channel.open();
      return current;
    },
    http,
    exited: tree?.exited,
    stderr: tree ? keepTail(tree.child.stdout, tree.child.stderr) : () => "",
    noise: [],
    stop,
  };
}
