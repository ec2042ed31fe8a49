import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { isLoopbackAddress, isPrivateAddress } from "../../network/private-address.ts";
import { proxyFor, tunnel } from "../../network/proxy.ts";
import { PrivateAddressError } from "../../network/unreachable.ts";
import type { NetworkPolicy } from "./policy.ts";

async function connectTo(addresses: LookupAddress[], port: number, signal: AbortSignal): Promise<Socket> {
  // The socket takes the addresses that were checked, so DNS cannot change its answer after the check.
  const socket = connect({
    host: "checked",
    port,
    lookup: (_name, _options, done) => process.nextTick(done, null, addresses),
    autoSelectFamily: true,
    allowHalfOpen: true,
    signal,
  });
  await once(socket, "connect");
  return socket;
}

/** Opens the real connection to a permitted host, through the user's proxy where there is one. */
export async function dial(host: string, port: number, policy: NetworkPolicy, signal: AbortSignal): Promise<Socket> {
  const proxy = proxyFor(host, port, policy.proxyVariables);
  const addresses = await lookup(host, { all: true }).catch((cause) => {
    // Behind a proxy, only the proxy may be able to look a public name up.
    if (proxy) return [];
    throw cause;
  });
  const isPrivate = addresses.some(({ address }) => isPrivateAddress(address));
  if (isPrivate && policy.access(host, port) !== "private") throw new PrivateAddressError(host);

  // No program sends these to a proxy: this machine, and a service such as a database on the user's own network.
  const isThisMachine = host === "localhost" || (isIP(host) && isLoopbackAddress(host));
  const isDirect = isThisMachine || (isPrivate && port !== 80 && port !== 443);
  return proxy && !isDirect ? tunnel(proxy, host, port, signal) : connectTo(addresses, port, signal);
}
