import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { matchesHost, portsOf, WEB_PORTS } from "../../formats/host-pattern.ts";
import type { PermittedHost, ResolvedPermissions } from "../../launch/permissions.ts";
import type { NetworkPolicy } from "../../process/guard/policy.ts";

/** The declared hosts, and those that the user has allowed. The user's word also overrides `blocked`. */
export function policyFor(
  declared: PermittedHost[],
  allowed: PermittedHost[],
  blocked: ResolvedPermissions["blocked"],
) {
  const hosts = [...declared, ...allowed];
  return {
    // A redirect from http to https is then seen, and named, even where only one of the two is permitted.
    ports: hosts.flatMap((rule) => [...portsOf(rule), ...WEB_PORTS]),
    addresses: hosts.map(({ host }) => host).filter(isIP),
    access(host, port) {
      const isBlocked = blocked.some((rule) => matchesHost(rule, host));
      const rules = (isBlocked ? allowed : hosts).filter((rule) => matchesHost(rule, host, port));
      return rules.length === 0 ? "none" : rules.some(({ isUsersChoice }) => isUsersChoice) ? "private" : "public";
    },
  } satisfies NetworkPolicy;
}

/** With no guard, this is the one way to refuse a name: /etc/hosts gives it an address that takes no connection. */
export function hostsFileBlocking(names: string[]): string {
  return `${names.map((name) => `255.255.255.255 ${name}\n`).join("")}${readFileSync("/etc/hosts", "utf8")}`;
}
