import { type HostRule, hostsInValue, matchesHost, parseHost } from "../formats/host-pattern.ts";
import { getOwnProperty } from "../formats/json-value.ts";
import type { Manifest } from "../formats/types.ts";
import { isLoopbackHost } from "../formats/urls.ts";
import { declaredValues, type Values } from "./credentials.ts";
import { fillTemplate } from "./placeholders.ts";

export interface PermittedHost extends HostRule {
  /** The user chose the whole host, or kept a default of `localhost`, so it may be a private address. */
  isUsersChoice: boolean;
}

/** An entry's `permissions` with the user's values filled in. A pattern whose value is absent is left out. */
export interface ResolvedPermissions {
  hosts: "any" | PermittedHost[];
  /** Refused on every port, even when `hosts` covers them. */
  blocked: HostRule[];
  /** Each is `project`, a path that starts with `~/`, or a path as it was written or given. */
  files: "any" | string[];
}

type Declaring = Pick<Manifest, "credentials" | "permissions">;

/** A placeholder that is the whole host, and what follows it. */
const WHOLE_HOST = /^\{(\w+)\}(:[^:]+)?$/;

function resolveHost(pattern: string, entry: Pick<Manifest, "credentials">, given: Values): PermittedHost[] {
  const values = declaredValues(entry, given);
  const fill = (template: string) =>
    fillTemplate(template, (name) => {
      const value = getOwnProperty(values, name);
      // A value is a part of a name, and never a wildcard or a port of its own.
      return value && /^[\w.-]+$/.test(value) ? value : undefined;
    });
  const [, variable, portTemplate] = WHOLE_HOST.exec(pattern) ?? [];
  if (!variable) {
    const rule = parseHost(fill(pattern) ?? "");
    return rule ? [{ ...rule, isUsersChoice: false }] : [];
  }
  const value = getOwnProperty(values, variable) ?? "";
  const isDefault = value === entry.credentials?.find(({ env_var }) => env_var === variable)?.default;
  const port = portTemplate && parseHost(`host${fill(portTemplate) ?? ""}`)?.port;
  return hostsInValue(value).map((rule) => ({
    ...rule,
    ...(port && { port }),
    isUsersChoice: !isDefault || isLoopbackHost(rule.host),
  }));
}

/** Undefined for an entry that declares none, which is not confined. `files` includes each `kind: "path"` value. */
export function resolvePermissions(entry: Declaring, given: Values): ResolvedPermissions | undefined {
  if (!entry.permissions) return undefined;
  const { hosts = [], files = [], blocked = [] } = entry.permissions;
  const values = declaredValues(entry, given);
  const resolveHosts = (patterns: string[]) => patterns.flatMap((pattern) => resolveHost(pattern, entry, given));
  const resolveFiles = (patterns: string[]) =>
    patterns.flatMap((pattern) => fillTemplate(pattern, (name) => getOwnProperty(values, name) || undefined) ?? []);
  return {
    hosts: hosts === "any" ? hosts : resolveHosts(hosts),
    blocked: resolveHosts(blocked),
    files: files === "any" ? files : [...new Set(resolveFiles([...files, ...pathPlaceholders(entry)]))],
  };
}

/** The `{ENV_VAR}` of each folder that the user chooses, which a server has without declaring it. */
export const pathPlaceholders = ({ credentials = [] }: Pick<Manifest, "credentials">): string[] =>
  credentials.filter(({ kind }) => kind === "path").map(({ env_var }) => `{${env_var}}`);

/** What the permissions say of a name, and of the port if one is given. */
export function judgeHost(
  { hosts, blocked }: Pick<ResolvedPermissions, "hosts" | "blocked">,
  name: string,
  port?: number,
): "permitted" | "blocked" | "undeclared" {
  if (blocked.some((rule) => matchesHost(rule, name))) return "blocked";
  return hosts === "any" || hosts.some((rule) => matchesHost(rule, name, port)) ? "permitted" : "undeclared";
}

/** Whether a path is one of the folders, or under one. Both are in the same form, with `/` between names. */
export const isUnder = (path: string, folders: readonly string[]): boolean =>
  folders.some((folder) => `${path}/`.startsWith(`${folder.replace(/\/+$/, "")}/`));

/** Whether an entry declares that it connects to nothing. */
export const needsNoNetwork = ({ permissions }: Pick<Manifest, "permissions">): boolean =>
  permissions !== undefined && (permissions.hosts ?? []).length === 0;
