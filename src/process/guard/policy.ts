/** `public` permits a host only while its addresses are public. `private` permits it at any address. */
type Access = "none" | "public" | "private";

export interface Refusal {
  host: string;
  /** Unknown when the name was refused as it was looked up. */
  port?: number;
  /** `unreachable` is no decision of ours: the host was permitted, and the connection to it failed. */
  reason: "not-permitted" | "private-address" | "unreachable";
  detail?: string;
}

/** What a sandbox may connect to, over TCP. A host is a name in lower case, or an IP address with no brackets. */
export interface NetworkPolicy {
  /** The guard listens on these. A connection to any other port fails at once, unseen. */
  ports: number[];
  /** The IP addresses that it may connect to as they are, with no look-up. */
  addresses?: string[];
  /** `HTTPS_PROXY` and the like, where the user has set them for this sandbox alone. */
  proxyVariables?: Record<string, string>;
  /** A name can be looked up if it has access on any of the ports. */
  access(host: string, port: number): Access;
  /** Told of every query, permitted or not, so a name comes more than once. A permitted one has a stand-in address. */
  onLookup?(name: string, standIn?: string): void;
  onRefusal?(refusal: Refusal): void;
}

/** Permits nothing. With `onLookup` added, it records. */
export const NO_HOSTS: NetworkPolicy = { ports: [], access: () => "none" };

/** Every host that has a name and a public address. */
export const publicHosts = (ports = [80, 443]): NetworkPolicy => ({ ports, access: () => "public" });
