import { once } from "node:events";
import { readFileSync, renameSync } from "node:fs";
import { createServer, type Server } from "node:net";
import { programPath } from "../formats/package-root.node.ts";
import type { ProcessLaunch } from "../process/launch.ts";
import type { ProcessTree } from "../process/process-tree.ts";
import { type Sandbox, spawnSandboxed } from "../process/sandbox.ts";
import type { Address } from "./address.ts";

/**
 * Starts a listening server in the sandbox, and makes it reachable at `socketPath` outside. The socket goes in as a
 * descriptor: in a shared folder, the server could swap it for a link to any other socket of the machine.
 */
export async function spawnBehindRelay(
  launch: ProcessLaunch,
  sandbox: Sandbox,
  { inside, socketPath }: { inside: Address; socketPath: string },
): Promise<ProcessTree> {
  const listener = createServer().listen(`${socketPath}~`) as Server & { _handle: { fd: number } };
  await once(listener, "listening");
  try {
    // Closing our copy removes the name that it was bound to.
    renameSync(`${socketPath}~`, socketPath);
    const relay = ["-e", readFileSync(programPath("relay"), "utf8"), "--", JSON.stringify(inside)];
    const args = [...relay, launch.command, ...launch.args];
    return spawnSandboxed({ ...launch, command: "node", args }, sandbox, listener._handle.fd);
  } finally {
    listener.close();
  }
}
