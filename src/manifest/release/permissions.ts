import { matchesHost, parseHost, portsOf } from "../../formats/host-pattern.ts";
import type { Manifest, ToolChange } from "../../formats/types.ts";
import { isUnder, pathPlaceholders } from "../../launch/permissions.ts";
import { placeholdersIn } from "../../launch/placeholders.ts";
import { NEEDS_APPROVAL } from "./settings.ts";

type Patterns = "any" | string[];

const widened = (name: string, text: string): ToolChange => ({
  tool: "",
  subject: "permission",
  name,
  kind: "added",
  bump: "patch",
  text,
  ...NEEDS_APPROVAL,
});

const narrowed = (name: string, text: string): ToolChange => ({
  tool: "",
  subject: "permission",
  name,
  kind: "removed",
  bump: "patch",
  text,
});

/** Whether a change lets the server reach more than before. */
export const widensPermissions = ({ subject, kind }: ToolChange): boolean =>
  subject === "permission" && kind === "added";

/** A pattern with a placeholder can be any host, so only the same pattern covers it. */
function coversHost(patterns: string[], pattern: string, onAnyPort = false): boolean {
  const wanted = parseHost(pattern);
  const rules = patterns.flatMap((one) => parseHost(one) ?? []);
  const isCovered = (port: number) =>
    rules.some((rule) => wanted && matchesHost(rule, wanted.host, onAnyPort ? undefined : port));
  return patterns.includes(pattern) || (wanted !== undefined && portsOf(wanted).every(isCovered));
}

const coversPath = (patterns: string[], path: string): boolean => !path.includes("..") && isUnder(path, patterns);

function listChanges(noun: string, old: Patterns, now: Patterns, covers: (list: string[], one: string) => boolean) {
  if (now === "any") return old === "any" ? [] : [widened(`any ${noun}`, `can now reach any ${noun}`)];
  if (old === "any") return [narrowed(`any ${noun}`, `can no longer reach any ${noun} that it likes`)];
  return [
    ...now.filter((one) => !covers(old, one)).map((one) => widened(one, `can now reach \`${one}\``)),
    ...old.filter((one) => !covers(now, one)).map((one) => narrowed(one, `can no longer reach \`${one}\``)),
  ];
}

/** A host that leaves `blocked` is reached from then on, if `hosts` covers it or a part of it. */
function blockedChanges(old: string[], now: string[], hosts: Patterns): ToolChange[] {
  const isPermitted = (one: string) =>
    hosts === "any" || coversHost(hosts, one, true) || hosts.some((host) => coversHost([one], host, true));
  return [
    ...old
      .filter((one) => !coversHost(now, one, true) && isPermitted(one))
      .map((one) => widened(one, `\`${one}\` is no longer blocked`)),
    ...now.filter((one) => !coversHost(old, one, true)).map((one) => narrowed(one, `\`${one}\` is now blocked`)),
  ];
}

/** A default fills a pattern for every user who gave no value. */
function defaultChanges(before: Manifest, after: Manifest, patterns: string[]): ToolChange[] {
  const used = patterns.flatMap(placeholdersIn);
  return (after.credentials ?? []).flatMap(({ env_var: name, default: preset }) => {
    const old = before.credentials?.find(({ env_var }) => env_var === name);
    if (!used.includes(name) || preset === undefined || preset === old?.default) return [];
    return widened(`{${name}}`, `can now reach \`${preset}\`, the default of \`{${name}}\``);
  });
}

/** What a server can reach that it could not, and the reverse. A server with no `permissions` reaches everything. */
export function permissionChanges(before: Manifest, after: Manifest): ToolChange[] {
  const [old, now] = [before.permissions, after.permissions];
  if (!old) return now ? [narrowed("permissions", "now declares what it can reach, and is confined to that")] : [];
  if (!now) return [widened("permissions", "no longer declares what it can reach, and is not confined")];
  const filesOf = (manifest: Manifest, files: Patterns = []) =>
    files === "any" ? files : [...new Set([...files, ...pathPlaceholders(manifest)])];
  const [hosts, files] = [now.hosts ?? [], filesOf(after, now.files)];
  return [
    ...listChanges("host", old.hosts ?? [], hosts, coversHost),
    ...listChanges("file", filesOf(before, old.files), files, coversPath),
    ...blockedChanges(old.blocked ?? [], now.blocked ?? [], hosts),
    ...defaultChanges(before, after, [hosts, files].flat()),
  ];
}
