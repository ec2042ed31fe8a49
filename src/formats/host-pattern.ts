/** A host, or every name under a domain, and the ports that go with it. */
export interface HostRule {
  /** In lower case: a name, `*.` and a domain, or an IP address with no brackets. */
  host: string;
  /** Left out, it means 80 and 443. */
  port?: number;
}

export const WEB_PORTS = [80, 443];

const PATTERN = /^((?:\*\.)?[\w-]{1,63}(?:\.[\w-]{1,63})*)\.?(?::(\d{1,5}))?$|^\[([\da-f:.]+)\](?::(\d{1,5}))?$/i;

/** Reads `api.example.com`, `*.example.net`, `db.example.org:5432` or `[::1]:6379`. It takes no placeholder. */
export function parseHost(pattern: string): HostRule | undefined {
  const match = PATTERN.exec(pattern);
  const host = (match?.[1] ?? match?.[3])?.toLowerCase();
  const digits = match?.[2] ?? match?.[4];
  if (!host || host.length > 253) return undefined;
  if (digits === undefined) return { host };
  const port = Number(digits);
  return port >= 1 && port <= 65535 ? { host, port } : undefined;
}

export const formatHost = ({ host, port }: HostRule): string =>
  `${host.includes(":") ? `[${host}]` : host}${port ? `:${port}` : ""}`;

export const portsOf = ({ port }: HostRule): number[] => (port ? [port] : WEB_PORTS);

/**
 * Whether a rule covers a name, and the port if one is given. `*.example.net` covers names at any depth under the
 * domain, and not `example.net` itself.
 */
export function matchesHost(rule: HostRule, name: string, port?: number): boolean {
  const host = name.toLowerCase().replace(/\.$/, "");
  const isCovered = rule.host.startsWith("*.") ? host.endsWith(rule.host.slice(1)) : host === rule.host;
  return isCovered && (port === undefined || portsOf(rule).includes(port));
}

/** The port of a URL that names none. */
const DEFAULT_PORTS = new Map(
  Object.entries({
    http: 80,
    ws: 80,
    https: 443,
    wss: 443,
    postgres: 5432,
    postgresql: 5432,
    mysql: 3306,
    mariadb: 3306,
    sqlserver: 1433,
    mssql: 1433,
    mongodb: 27017,
    redis: 6379,
    rediss: 6379,
    amqp: 5672,
    amqps: 5671,
    mqtt: 1883,
    mqtts: 8883,
    nats: 4222,
    neo4j: 7687,
    bolt: 7687,
    ssh: 22,
    sftp: 22,
    imaps: 993,
    smtps: 465,
    ldap: 389,
    ldaps: 636,
  }),
);

/** The hosts that a user's value names: a URL, a connection string with several hosts, or `host[:port]`. */
export function hostsInValue(value: string): HostRule[] {
  const [, scheme = "", authority = ""] =
    /^(?:(?:jdbc:)?([a-z][a-z\d+.-]*):\/\/)?([^/?#\\]*)/i.exec(value.trim()) ?? [];
  const [protocol = "", variant] = scheme.toLowerCase().split("+");
  const hosts = authority.slice(authority.lastIndexOf("@") + 1).replace(/;.*/, "");
  return hosts.split(",").flatMap((text) => {
    const rule = text.includes("*") ? undefined : parseHost(text);
    if (!rule) return [];
    const port = rule.port ?? DEFAULT_PORTS.get(protocol);
    // Such a name only lists the real servers, which MongoDB requires to be in its parent domain.
    const isList = variant === "srv" && rule.host.split(".").length > 2;
    return { host: isList ? rule.host.replace(/^[^.]+/, "*") : rule.host, ...(port && { port }) };
  });
}
