import { osOf } from "../../clients/paths.ts";
import { type Finding, warning } from "../../findings/finding.ts";
import { byCodeUnit, quoted } from "../../findings/text.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import type { HealthState, IndexEntry, Role } from "../../formats/types.ts";
import { withdrawalOf } from "../../launch/withdrawal.ts";
import { parseTrigger, type Trigger } from "../../manifest/triggers.ts";
import type { Project } from "./project.ts";
import { STACK_GROUPS, STACK_SIGNS } from "./stack.ts";

export interface Situation {
  project: Project;
  /** As `process.platform` has it. */
  platform: string;
  conformance?: string;
}

export interface Suggestion {
  name: string;
  description: string;
  /** The first trigger that matches. The trigger that matches every project is tried last. */
  trigger: string;
  reason: string;
  roles: Role[];
  untrusted_output: boolean;
  health: HealthState;
}

function dependencyReason({ dependencies }: Project, matches: (name: string) => boolean): string | undefined {
  const [name, file] = [...dependencies].find(([dependency]) => matches(dependency)) ?? [];
  return name && `${file} depends on ${name}`;
}

const remoteReason = ({ remoteHosts }: Project, site: string): string | false =>
  remoteHosts.some((host) => host === site || host.endsWith(`.${site}`)) && `a git remote is on ${site}`;

/** Why a trigger matches, or undefined if it does not. */
function reasonFor(trigger: Trigger, { project, platform, conformance }: Situation): string | false | undefined {
  switch (trigger.kind) {
    case "always":
      return "it helps in any project";
    case "never":
      return false;
    case "brownfield":
      return project.source && `the folder already holds source code, such as ${project.source}`;
    case "beadsEnabled":
      return project.hasBeads && "the project has a .beads folder";
    case "stack.has": {
      const id = trigger.id.toLowerCase();
      return dependencyReason(project, (name) => name === id || Boolean(getOwnProperty(STACK_SIGNS, id)?.test(name)));
    }
    case "stack.hasFrontend":
    case "stack.hasBackend":
    case "stack.hasDatabase": {
      const signs = Object.values(STACK_GROUPS[trigger.kind]);
      return dependencyReason(project, (name) => signs.some((sign) => sign.test(name)));
    }
    case "stack.language": {
      const file = project.languages.get(trigger.id.toLowerCase());
      return file && `the project is written in ${trigger.id}, as ${file} shows`;
    }
    case "detect.githubRemote":
      return remoteReason(project, "github.com");
    case "detect.gitlabRemote":
      return remoteReason(project, "gitlab.com");
    case "conformance":
      return conformance === trigger.id && `--conformance ${trigger.id} was given`;
    default:
      return trigger.kind === `os.${platform}` && `this machine runs ${osOf(platform)}`;
  }
}

const mayBeOffered = (entry: IndexEntry, platform: string): boolean =>
  !(entry.security_sensitive || entry.deprecated || entry.deprecated_by || withdrawalOf(entry)) &&
  (entry.supported_os?.includes(osOf(platform)) ?? true);

const unknownTrigger = (name: string, trigger: string): Finding =>
  warning("SUGGEST_UNKNOWN_TRIGGER", {
    what: `${quoted(name)} has the trigger ${quoted(trigger)}, which this hive-mcp does not know`,
    why: "It counts as false.",
    fix: "Update hive-mcp.",
  });

/** The servers to offer. Those that something in the project calls for come first. */
export function suggestServers(
  entries: IndexEntry[],
  situation: Situation,
): { suggestions: Suggestion[]; findings: Finding[] } {
  const findings: Finding[] = [];
  const genericLast = (a: { trigger: string }, b: { trigger: string }) =>
    Number(a.trigger === "always") - Number(b.trigger === "always");
  const suggestions = entries.flatMap((entry): Suggestion[] => {
    if (!mayBeOffered(entry, situation.platform)) return [];
    const { name, description, triggers = [], suggested_for: roles = [], untrusted_output = false, health } = entry;
    const holding = triggers.flatMap((text) => {
      const trigger = parseTrigger(text);
      if (!trigger) findings.push(unknownTrigger(name, text));
      const reason = trigger && reasonFor(trigger, situation);
      return reason ? [{ trigger: text, reason }] : [];
    });
    const [best] = holding.sort(genericLast);
    return best ? [{ name, description, ...best, roles, untrusted_output, health: health.state }] : [];
  });
  return { suggestions: suggestions.sort((a, b) => genericLast(a, b) || byCodeUnit(a.name, b.name)), findings };
}
