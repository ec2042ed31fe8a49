import ipaddr from "ipaddr.js";

/** Everything but a public unicast address: loopback, private, link-local, reserved, and IPv4 wrapped in IPv6. */
export function isPrivateAddress(address: string): boolean {
  const parsed = ipaddr.process(address);
  if (parsed.kind() === "ipv6" && !parsed.match(ipaddr.parseCIDR("2000::/3"))) return true;
  return parsed.range() !== "unicast";
}

/** A name in the list stands for every port of that host; `host:port` stands for one. */
export function isNamedHost(url: URL, hosts: readonly string[]): boolean {
  return hosts.some((host) => [url.hostname, hostOf(url)].includes(host.toLowerCase()));
}

/** The `host:port` of an address that the operator has configured, for `privateHosts`. */
export function hostOf(address: string | URL): string {
  const { hostname, port, protocol } = new URL(address);
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

export const isLoopbackAddress = (address: string): boolean => ipaddr.process(address).range() === "loopback";
