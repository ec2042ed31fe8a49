import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { FindingError } from "../findings/finding.ts";
import type { Block, Launchable } from "../launch/blocks.ts";
import { type Launch, type LaunchChoices, type NetworkLaunch, resolveLaunch } from "../launch/resolve.ts";
import type { ProcessLaunch } from "../process/launch.ts";
import type { Sandbox } from "../process/sandbox.ts";
import { privateFolder, removeFolder } from "../process/temp-folders.ts";
import { notRun } from "./not-run.ts";

const POLL_MS = 25;

/** Operating systems allow 103 to 107 bytes, and silently cut a longer path. The relay adds one byte. */
const MAX_SOCKET_BYTES = 102;

/** The path for a socket in a new private folder. If the path is too long, the folder is removed. */
export function socketIn(folder: string, name: string): string {
  const path = join(folder, name);
  if (Buffer.byteLength(path) <= MAX_SOCKET_BYTES) return path;
  removeFolder(folder);
  throw new FindingError(
    notRun(
      `The temporary folder's path is too long for a socket: ${path}`,
      "Set TMPDIR to a shorter one, such as /tmp.",
    ),
  );
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export const takesPlaceholder = (block: Block | undefined, name: "port" | "socket_path"): boolean =>
  JSON.stringify([block?.args, block?.env]).includes(`{${name}}`);

/** A launch that is resolved only when it starts, since its port or socket is chosen then. */
export interface LaunchPlan extends Pick<LaunchChoices, "transport" | "values"> {
  manifest: Launchable;
  /** Makes last changes to the resolved launch, such as a user's overrides. */
  customize?(launch: Launch): Launch;
  /** Gives the sandbox that its process must start in, and the process as it runs there. */
  confine?(process: ProcessLaunch): { process: ProcessLaunch; sandbox: Sandbox };
}

export interface PlacedLaunch {
  launch: Launch;
  /** The folder of its socket. */
  folder?: string;
  sandbox?: Sandbox;
}

/** Gives a locally started server a free port or a private socket, if its launch takes one. */
export async function placeLaunch({ manifest, customize, confine, ...choices }: LaunchPlan): Promise<PlacedLaunch> {
  const block = manifest[choices.transport ?? manifest.transport.default];
  const port = takesPlaceholder(block, "port") ? await freePort() : undefined;
  const folder = takesPlaceholder(block, "socket_path") ? privateFolder() : undefined;
  const socketPath = folder && socketIn(folder, "mcp.sock");
  const resolved = resolveLaunch(manifest, { ...choices, port, socketPath });
  const launch = customize?.(resolved) ?? resolved;
  if (!confine || !launch.process) return { launch, folder };
  const { process, sandbox } = confine(launch.process);
  return { launch: { ...launch, process }, folder, sandbox };
}

export type Address = { path: string } | { host: string; port: number };

export function addressOf({ socketPath, url }: NetworkLaunch): Address {
  if (socketPath) return { path: socketPath };
  const { hostname, port, protocol } = new URL(url);
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || (protocol === "https:" ? 443 : 80)) };
}

/** Docker accepts a connection for a container that is not listening yet, and then drops it. */
function isListening(address: Address): Promise<boolean> {
  const socket = connect(address);
  return new Promise<boolean>((resolve) => {
    socket.on("connect", () => setTimeout(resolve, POLL_MS, true));
    socket.on("error", () => resolve(false)).on("close", () => resolve(false));
    socket.resume();
  }).finally(() => socket.destroy());
}

export async function untilListening(address: Address, signal: AbortSignal): Promise<void> {
  while (!(await isListening(address))) await delay(POLL_MS, undefined, { signal });
}
