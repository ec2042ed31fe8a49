import type { Server, Socket } from "node:net";
import { messageOf } from "../../findings/finding.ts";
import { errorCode } from "../../formats/files.node.ts";
import { PrivateAddressError } from "../../network/unreachable.ts";
import { dial } from "./dial.ts";
import type { StandInAddresses } from "./dns-stub.ts";
import type { NetworkPolicy, Refusal } from "./policy.ts";

/** For each port. Each connection takes two of our descriptors, which all servers share. */
const MAX_CONNECTIONS = 256;
const LINGER_MS = 2000;
/** How long a refused client may stay silent, as one does whose server speaks first. */
const SILENCE_MS = 1000;

/** A program that is given one of these may connect to another. */
const THIS_MACHINE = ["localhost", "127.0.0.1", "::1", "0.0.0.0"];

/** Passes on the bytes of each permitted connection that a sandbox makes to one port. TLS stays whole. Returns what stops it. */
export function forwardConnections(server: Server, policy: NetworkPolicy, standIns: StandInAddresses): () => void {
  function hostsAt(localAddress: string): string[] {
    const address = localAddress.replace(/^::ffff:/, "");
    return THIS_MACHINE.includes(address) ? THIS_MACHINE : [standIns.nameAt(address) ?? address];
  }

  async function forward(inside: Socket): Promise<void> {
    const { localAddress = "", localPort: port = 0 } = inside;
    const hosts = hostsAt(localAddress);
    const permitted = hosts.find((host) => policy.access(host, port) !== "none");
    const refuse = (reason: Refusal["reason"], detail?: string) => {
      policy.onRefusal?.({ host: permitted ?? hosts[0] ?? "", port, reason, ...(detail && { detail }) });
      resetOnceHeard(inside);
    };
    if (!permitted) return refuse("not-permitted");
    const closed = new AbortController();
    const abort = () => closed.abort();
    inside.once("close", abort);
    try {
      const outside = await dial(permitted, port, policy, closed.signal);
      join(inside.off("close", abort), outside);
    } catch (cause) {
      if (closed.signal.aborted) return;
      if (cause instanceof PrivateAddressError) refuse("private-address");
      else refuse("unreachable", errorCode(cause) ?? messageOf(cause));
    }
  }

  const open = new Set<Socket>();
  Object.assign(server, { allowHalfOpen: true, maxConnections: MAX_CONNECTIONS });
  server.on("error", () => {});
  server.on("connection", (inside) => {
    open.add(inside);
    void forward(inside.on("error", () => {}).on("close", () => open.delete(inside)));
  });
  return () => {
    server.close();
    // What the sandbox wrote last is still passed on.
    for (const inside of open) inside.setTimeout(LINGER_MS, () => inside.destroy());
  };
}

/** Node's first `fetch` never settles if its connection is reset before it has sent the request. */
function resetOnceHeard(inside: Socket): void {
  const reset = () => inside.destroyed || inside.resetAndDestroy();
  inside.unref().once("data", reset).once("end", reset).setTimeout(SILENCE_MS, reset);
}

function join(inside: Socket, outside: Socket): void {
  for (const [from, to] of [
    [inside, outside],
    [outside, inside],
  ] as const) {
    // An open connection does not keep a command from ending.
    from.setNoDelay().unref();
    from.on("error", () => to.destroy()).on("close", () => to.destroySoon());
    from.pipe(to);
  }
  // A program's own keep-alive reaches only the guard.
  outside.setKeepAlive(true, 60_000);
  if (inside.destroyed) outside.destroy();
}
