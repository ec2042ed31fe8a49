import { error, type Finding, warning } from "../../findings/finding.ts";
import { byCodeUnit, listed, quoted, truncate } from "../../findings/text.ts";
import { hostsInValue, matchesHost } from "../../formats/host-pattern.ts";
import type { Manifest, Observed } from "../../formats/types.ts";
import type { Values } from "../../launch/credentials.ts";
import { judgeHost, resolvePermissions } from "../../launch/permissions.ts";
import { MAX_OBSERVED } from "./evidence.ts";
import { MADE_UP, MADE_UP_HOST } from "./made-up-arguments.ts";

/** The names as the server looked them up. */
export type Lookups = Record<keyof Observed, Set<string>>;

type Declaring = Pick<Manifest, "credentials" | "permissions">;

/** The server took the whole host from a made-up argument. */
export const isCallersHost = (name: string): boolean =>
  `.${name}`.endsWith(`.${MADE_UP_HOST}`) || name.split(".").slice(-2).includes(MADE_UP);

/** An id, a time or a random word, and not `s3`, `oauth2` or `us-east-1`. */
const looksGenerated = (label: string): boolean =>
  label
    .split(/[-_]/)
    .some(
      (word) => /\d{4}|[^aeiouy]{8}/.test(word) || (word.length > 5 && /\d[a-z].*\d|[a-z].*\d.*[a-z]{2}/.test(word)),
    ) || label.includes(MADE_UP);

/** Puts `{ENV_VAR}` where the name has a fake value. A default is a real value, and stays. */
function withPlaceholders(name: string, { credentials = [], permissions }: Declaring, values: Values): string {
  // Several URLs can have the same fake value, so those that the entry declares go first.
  const isDeclared = (variable: string) => Number(JSON.stringify(permissions ?? {}).includes(`{${variable}}`));
  const fakes = credentials
    .filter(({ env_var, default: preset, kind }) => kind !== "path" && values[env_var] !== preset)
    .flatMap(({ env_var }) => hostsInValue(values[env_var] ?? "").map((rule) => ({ rule, variable: env_var })))
    .sort((a, b) => b.rule.host.length - a.rule.host.length || isDeclared(b.variable) - isDeclared(a.variable));
  for (const { rule, variable } of fakes) {
    if (matchesHost(rule, name)) return `{${variable}}`;
    const inName = new RegExp(`(?<![a-z\\d])${rule.host.replace(/[.*]/g, "\\$&")}(?![a-z\\d])`);
    // The last two labels are the vendor's, unless the value is a domain itself.
    const own = rule.host.includes(".") ? name : name.split(".").slice(0, -2).join(".");
    if (inName.test(own)) return name.replace(inName, `{${variable}}`);
  }
  return name;
}

/** A name as it is recorded, which is the same in every run and can be written into `permissions`. */
function recordedName(name: string, manifest: Declaring, values: Values, earlier: string[]): string {
  const labels = withPlaceholders(name, manifest, values).split(".");
  const last = labels.slice(0, -2).findLastIndex((label) => !label.includes("{") && looksGenerated(label));
  if (last >= 0) return ["*", ...labels.slice(last + 1)].join(".");
  // A random word can happen to look like an ordinary one.
  const parent = ["*", ...labels.slice(1)].join(".");
  return earlier.includes(parent) && !earlier.includes(labels.join(".")) ? parent : labels.join(".");
}

/** What to record of the look-ups, and the findings about those that `permissions` does not cover. */
export function judgeLookups(
  lookups: Lookups,
  manifest: Declaring,
  values: Values,
  earlier: Observed = { at_start: [], in_calls: [] },
): { observed: Observed; findings: Finding[] } {
  const known = [...earlier.at_start, ...earlier.in_calls];
  const recorded = (names: string[]) =>
    [
      ...new Set(
        names.filter((name) => !isCallersHost(name)).map((name) => recordedName(name, manifest, values, known)),
      ),
    ].sort(byCodeUnit);
  const all = [...lookups.at_start, ...lookups.in_calls];
  const early = recorded([...lookups.at_start]);
  // On a busy machine, a look-up that belongs to the start can arrive after the first call.
  const isAtStart = (host: string) => early.includes(host) || earlier.at_start.includes(host);
  const hosts = recorded(all);
  const observed = {
    at_start: hosts.filter(isAtStart).slice(0, MAX_OBSERVED),
    in_calls: hosts.filter((host) => !isAtStart(host)).slice(0, MAX_OBSERVED),
  };

  const permissions = resolvePermissions(manifest, values);
  const outside = permissions ? all.filter((name) => judgeHost(permissions, name) === "undeclared") : [];
  const undeclared = recorded(outside);
  return {
    observed,
    findings: [
      ...(undeclared.length > 0 ? [undeclaredHosts(undeclared, undeclared.some(isAtStart))] : []),
      ...(outside.some(isCallersHost) ? [callerChoosesHost()] : []),
    ],
  };
}

const undeclaredHosts = (hosts: string[], isAtStart: boolean): Finding =>
  error("PROBE_UNDECLARED_HOST", {
    at: ["permissions"],
    what: `The server looks up ${truncate(listed(hosts.map(quoted)), 1000)}${isAtStart && hosts.length === 1 ? " as it starts" : ""}, which "permissions" does not declare`,
    why: "Users are told that it reaches nothing else, and a confined server would be refused.",
    fix: 'Add what it needs to "permissions.hosts", and what it does not need, such as telemetry, to "permissions.blocked".',
  });

const callerChoosesHost = (): Finding =>
  warning("PROBE_CALLER_CHOOSES_HOST", {
    at: ["permissions"],
    what: "A tool looks up a host that its caller names",
    why: "A confined server is refused every host that is not declared.",
    fix: 'If that is what the tool is for, write "hosts": "any".',
  });
