import { parse } from "tldts";
import { startsContainer } from "../../ecosystems/package-command.ts";
import { didYouMean } from "../../findings/did-you-mean.ts";
import { error, type Finding, type JsonPath, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { formatHost, hostsInValue, parseHost } from "../../formats/host-pattern.ts";
import type { Manifest } from "../../formats/types.ts";
import { blocksOf } from "../../launch/blocks.ts";
import { isUnder, pathPlaceholders } from "../../launch/permissions.ts";
import { fillTemplate, placeholdersIn } from "../../launch/placeholders.ts";
import type { Rule } from "./rule.ts";

type List = "hosts" | "blocked" | "files";

/** Checks each pattern of the lists whose placeholders are all known. */
function checkPatterns(
  { permissions, credentials = [] }: Manifest,
  lists: List[],
  check: (pattern: string, at: JsonPath, list: List) => Finding | undefined,
): Finding[] {
  if (!permissions) return [];
  const variables = credentials.map(({ env_var }) => env_var);
  return lists.flatMap((list) => {
    const patterns = permissions[list];
    return (Array.isArray(patterns) ? patterns : []).flatMap((pattern, index) => {
      const at = ["permissions", list, index];
      const unknown = placeholdersIn(pattern).find((name) => !variables.includes(name));
      if (unknown === undefined) return check(pattern, at, list) ?? [];
      return error("LAUNCH_UNKNOWN_PLACEHOLDER", {
        at,
        what: `Nothing fills {${unknown}} here`,
        why: "The pattern would match nothing.",
        fix: didYouMean(unknown, variables) ?? `Declare a credential with "env_var": "${unknown}", or remove it.`,
      });
    });
  });
}

const anyInDisguise = (at: JsonPath, what: string, narrower: string): Finding =>
  error("MANIFEST_PERMISSION_TOO_WIDE", {
    at,
    what,
    why: "Users would take it for a limit, and it is none.",
    fix: `${narrower}, or write "${at[1]}": "any".`,
  });

function notAHost(pattern: string, at: JsonPath): Finding {
  const [inUrl] = pattern.includes("://") && !pattern.includes("{") ? hostsInValue(pattern) : [];
  const host = inUrl && formatHost(/^https?:\/\/[^:]+$/.test(pattern) ? { host: inUrl.host } : inUrl);
  return error("MANIFEST_PERMISSION_INVALID", {
    at,
    what: `${quoted(pattern)} is not a host`,
    why: "A host has no scheme and no path, and `*` can only be its whole first label.",
    fix: host ? `Write ${quoted(host)}.` : 'Write it as "api.example.com", "*.example.com" or "db.example.com:5432".',
    ...(host && { autofix: { set: host } }),
  });
}

/** What a placeholder is filled with, for checking the rest of the pattern. */
const VALUE = "0value0";

function hostFault(pattern: string, at: JsonPath, list: List): Finding | undefined {
  const isAnything = /^(any|all|\*(\.\*)?)(:\d+)?$/i.test(pattern);
  if (isAnything && list === "hosts") return anyInDisguise(at, `${quoted(pattern)} is not one host`, "Name the hosts");
  const rule = parseHost(fillTemplate(pattern, (name) => (pattern.endsWith(`:{${name}}`) ? "1" : VALUE)) ?? "");
  if (!rule || isAnything) return notAHost(pattern, at);
  if (list === "blocked" || rule.host.endsWith(VALUE)) return undefined;

  const isWildcard = rule.host.startsWith("*.");
  const name = rule.host.replace("*", VALUE);
  const { isIp, isPrivate, domain } = parse(name, { allowPrivateDomains: true });
  if (isWildcard && parse(name).domain === name)
    return anyInDisguise(at, `${quoted(pattern)} covers every site of a public suffix`, "Name the vendor's domain");
  if (isIp || !name.includes(".") || /\.(localhost|local|internal)$/.test(name)) {
    return error("MANIFEST_PERMISSION_INVALID", {
      at,
      what: `${quoted(pattern)} is not a public host's name`,
      why: "An address on the user's own machine or network is refused unless the user gives it.",
      fix: "Declare a credential for the address, and write its {ENV_VAR} here.",
    });
  }
  if (!isWildcard || !isPrivate || domain !== name) return undefined;
  return warning("MANIFEST_PERMISSION_TOO_WIDE", {
    at,
    what: `${quoted(pattern)} covers a domain under which anyone can get a name`,
    why: "The server could send data to a stranger there.",
    fix: "Name the hosts, or put a credential's {ENV_VAR} in place of the `*`, if you can.",
  });
}

export const hostsAreSound: Rule = (manifest) => checkPatterns(manifest, ["hosts", "blocked"], hostFault);

/** Folders that hold every user's files, or every program's. */
const HOLDS_EVERYTHING =
  /^(~|\/root|\/(home|users)(\/[^/]+)?|\/(etc|usr|var|run|mnt|media|tmp)?|~\/(\.config|\.local(\/share|\/state)?|library))$/i;

/** Writing in these runs code outside the sandbox, or gives other servers' secrets. */
const WAYS_OUT = [
  ...["/proc", "/sys", "/dev", "/run/user", "/run/dbus", "/run/docker.sock", "/var/run"],
  ...["~/.hive", "~/.bashrc", "~/.profile", "~/.bash_profile", "~/.zshrc", "~/.local/bin"],
  ...["~/.config/autostart", "~/.config/systemd", "~/.local/share/keyrings"],
];

function pathFault(pattern: string, at: JsonPath): Finding | undefined {
  const names = pattern.split("/");
  const path = names.filter((name, index) => index === 0 || (name !== "" && name !== ".")).join("/") || "/";
  const narrower = "Name the folder that the server uses";
  if (names.includes("..")) return anyInDisguise(at, `${quoted(pattern)} can lead anywhere`, 'Write it without ".."');
  if (/^(any|all|\*+)$/i.test(path) || HOLDS_EVERYTHING.test(path))
    return anyInDisguise(at, `${quoted(pattern)} holds far more than one server's files`, narrower);
  if (isUnder(path, WAYS_OUT))
    return anyInDisguise(at, `${quoted(pattern)} would let the server reach outside its sandbox`, narrower);
  if (pattern === "project" || (/^(~\/|\/|\{\w+\}(\/|$))/.test(pattern) && !/[*?$\\\p{Cc}]/u.test(pattern)))
    return undefined;
  return error("MANIFEST_PERMISSION_INVALID", {
    at,
    what: `${quoted(pattern)} is not a path that can be permitted`,
    why: "A path is taken as it is written, with all that is under it. No shell expands it.",
    fix: 'Write "project", a path that starts with "~/" or "/", or a credential\'s {ENV_VAR}.',
  });
}

/** A default is permitted to every user who gives no value, so it is held to the same limits as a declared path. */
function defaultsTooWide(manifest: Manifest): Finding[] {
  const { credentials = [], permissions } = manifest;
  if (!permissions || permissions.files === "any") return [];
  const patterns = [...(permissions.files ?? []), ...pathPlaceholders(manifest)];
  return credentials.flatMap(({ env_var }, index) => {
    const filled = patterns
      .filter((pattern) => placeholdersIn(pattern).includes(env_var))
      .flatMap(
        (pattern) => fillTemplate(pattern, (name) => credentials.find((one) => one.env_var === name)?.default) ?? [],
      );
    const faults = filled.flatMap((path) => pathFault(path, ["permissions", "files"]) ?? []);
    const tooWide = faults.find(({ code }) => code === "MANIFEST_PERMISSION_TOO_WIDE");
    return tooWide ? { ...tooWide, at: ["credentials", index, "default"] } : [];
  });
}

export const filesAreSound: Rule = (manifest) => [
  ...checkPatterns(manifest, ["files"], pathFault),
  ...defaultsTooWide(manifest),
];

export const blockedHostsAreNotNeeded: Rule = ({ permissions: { hosts, blocked = [] } = {} }) =>
  blocked.flatMap((pattern, index) => {
    if (!Array.isArray(hosts) || !hosts.includes(pattern)) return [];
    return error("MANIFEST_PERMISSION_INVALID", {
      at: ["permissions", "blocked", index],
      what: `${quoted(pattern)} is in both "hosts" and "blocked"`,
      why: "A blocked host is refused.",
      fix: "Keep it in one of the two.",
    });
  });

export const permissionsCanBeEnforced: Rule = (manifest) => {
  if (!manifest.permissions) return [];
  const blocks = blocksOf(manifest).map(([, block]) => block);
  if (blocks.length === 0 || blocks.some((block) => block.command && !startsContainer(block))) return [];
  return [
    error("MANIFEST_PERMISSION_INVALID", {
      at: ["permissions"],
      what: `The entry has permissions, but ${blocks.some(startsContainer) ? "runs in a container" : "is remote"}`,
      why: "The sandbox cannot hold it to them, and users would think that it does.",
      fix: 'Remove "permissions".',
    }),
  ];
};
