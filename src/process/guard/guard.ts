import type { ChildProcess } from "node:child_process";
import type { Socket as DnsSocket } from "node:dgram";
import { isIP, Server } from "node:net";
import { join } from "node:path";
import { packageRoot, programPath } from "../../formats/package-root.node.ts";
import { StandInAddresses, serveDns } from "./dns-stub.ts";
import { forwardConnections } from "./forward.ts";
import type { NetworkPolicy } from "./policy.ts";

/** The files of /etc that send every look-up to the guard, by their names. */
export const RESOLVER_FILES = ["hosts", "resolv.conf", "nsswitch.conf"].map((name) => ({
  source: join(packageRoot, "src", "process", "guard", "etc", name),
  path: `/etc/${name}`,
}));

/** The descriptor on which the sockets come out. */
const CHANNEL = 7;

/** The binder and the sandbox start together. A binder that fails ends the sandbox, which would wait for ever. */
const SCRIPT = `
{ PATH="$PATH:/usr/sbin:/sbin" "$1" "$2" "$3" >/dev/null || kill $$; } &
shift 3
exec "$@" ${CHANNEL}>&-`;

const portsOf = ({ ports }: NetworkPolicy) => [...new Set(ports)];

/**
 * Bubblewrap's arguments for a network namespace that has only loopback, and in which `command` makes the sandbox. The
 * right to bind low ports stays out here with our own binder, and the sandbox has none.
 */
export function inGuardedNamespace(policy: NetworkPolicy, command: string[]): string[] {
  const addresses = [...new Set(policy.addresses)].filter(
    (address) => isIP(address) && !/^127\.|^::1$|^0\.0\.0\.0$/.test(address),
  );
  const job = JSON.stringify({ ports: portsOf(policy), addresses });
  return [
    ["--unshare-user", "--unshare-net", "--die-with-parent", "--uid", "0", "--gid", "0", "--cap-add", "ALL"],
    ["--dev-bind", "/", "/", "--chdir", "/"],
    ["--", "/bin/sh", "-c", SCRIPT, "guard", process.execPath, programPath("bind-ports"), job, ...command],
  ].flat();
}

/** Serves the sockets that the binder passes out, until `child` ends. Calls `onReady` once it has them all. */
export function guardNetwork(child: ChildProcess, policy: NetworkPolicy, onReady: () => void): void {
  const standIns = new StandInAddresses();
  const stops: (() => void)[] = [];
  child.on("message", (_text, handle) => {
    if (handle instanceof Server) stops.push(forwardConnections(handle, policy, standIns));
    else {
      const socket = handle as DnsSocket;
      serveDns(socket, policy, standIns);
      stops.push(() => socket.close());
    }
    (handle as Server | DnsSocket).unref();
    if (stops.length > portsOf(policy).length) onReady();
  });
  child.once("close", () => {
    for (const stop of stops) stop();
  });
}
