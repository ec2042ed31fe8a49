import { lookup } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { Agent, buildConnector, type Dispatcher, EnvHttpProxyAgent, fetch } from "undici";
import { isNamedHost, isPrivateAddress } from "./private-address.ts";
import { PrivateAddressError } from "./unreachable.ts";

/** The socket connects to the addresses that were checked, so DNS cannot change its answer after the check. */
const publicLookup: LookupFunction = (hostname, options, done) =>
  lookup(hostname, options, (failure, found, family) => {
    if (failure) return done(failure, found, family);
    const addresses = typeof found === "string" ? [found] : found.map(({ address }) => address);
    done(addresses.some(isPrivateAddress) ? new PrivateAddressError(hostname) : null, found, family);
  });

const connect = buildConnector({ lookup: publicLookup });

const toPublicHosts = new Agent({
  connect: (target, done) =>
    isIP(target.hostname) && isPrivateAddress(target.hostname)
      ? done(new PrivateAddressError(target.hostname), null)
      : connect(target, done),
});

/** We cannot check the address that a proxy resolves, so only the hosts that the operator has named go through one. */
const toNamedHosts = new EnvHttpProxyAgent();

/** Each hop of a redirect is dispatched by itself, and so is checked by itself. */
export function fetchThroughGuard(privateHosts: readonly string[]): typeof globalThis.fetch {
  const dispatcher: Dispatcher = toPublicHosts.compose(
    (dispatch) => (options, handler) =>
      isNamedHost(new URL(options.origin ?? ""), privateHosts)
        ? toNamedHosts.dispatch(options, handler)
        : dispatch(options, handler),
  );
  return (input, init) => fetch(input as URL, { ...(init as object), dispatcher }) as unknown as Promise<Response>;
}
