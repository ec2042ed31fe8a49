// Runs in a sandbox's network namespace before the sandbox starts: opens the guard's sockets, passes them out, and exits.
import { execFileSync, type SendHandle } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";

const { ports, addresses }: { ports: number[]; addresses: string[] } = JSON.parse(process.argv[2] ?? "");

async function passOut(socket: SendHandle & { close(): void }): Promise<void> {
  await once(socket as NodeJS.EventEmitter, "listening");
  await new Promise((resolve) => process.send?.("socket", socket, {}, resolve));
  socket.close();
}

async function bindPorts(): Promise<void> {
  // An address can be reached only when an interface has it.
  for (const address of addresses) execFileSync("ip", ["address", "add", address, "dev", "lo"]);
  await passOut(createSocket("udp4").bind(53, "127.0.0.1"));
  for (const port of ports) await passOut(createServer().listen(port));
}

bindPorts().catch((cause) => {
  const isIpMissing = cause.code === "ENOENT";
  console.error(`network guard: ${isIpMissing ? "an IP address needs the `ip` command, of iproute2" : cause.message}`);
  process.exit(1);
});
