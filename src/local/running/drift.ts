import { highestBump } from "../../contract/bump.ts";
import { canonicalJson } from "../../contract/canonical.ts";
import { diffNames, type ToolDiff } from "../../contract/diff.ts";
import { diffListings } from "../../contract/diff-listing.ts";
import { formatDiff } from "../../contract/diff-text.ts";
import { toolsDigest } from "../../contract/digest.node.ts";
import { type AnyList, EXTRA_LISTS, type ExtraList } from "../../contract/extras.ts";
import { isHostile, lintContract } from "../../contract/lint.ts";
import { type Finding, isError, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { Listed, ToolChange } from "../../formats/types.ts";
import { commandLine } from "../../launch/shell.ts";
import { withoutSecrets } from "../servers/secrets.ts";
import type { InstalledServer, RegistryServer } from "../servers/servers.ts";
import type { KnownListing } from "../state/installation.ts";
import { recordedContract } from "./recorded-contract.ts";

/** What a running server lists. Nothing is known about the lists in `failed`, so they are not compared. */
export type LiveListing = KnownListing & { failed?: readonly ExtraList[] };

/** How a server differs from its record. */
export interface Drift extends ToolDiff {
  /** The hostile or hidden instructions in the new text. */
  warnings: string[];
  /** The names that are changed, new or gone. They are not for showing: they may contain a secret. */
  names: Record<AnyList, Set<string>>;
}

const UNKNOWN_CHANGE: ToolChange = {
  tool: "",
  kind: "changed",
  bump: "patch",
  text: "a description or a schema is not the recorded one",
};

const SUBJECTS = { prompts: "prompt", resources: "resource", resource_templates: "resource_template" } as const;

/**
 * The recorded and the live resources that are to be compared. Resources come and go, as files do, so one that is gone is
 * no change, and a new one is a change only if its text is hostile.
 */
function resourcesToCompare(recorded: Listed[], live: Listed[]): [Listed[], Listed[]] {
  const keyOf = ({ name, uri }: Listed) => JSON.stringify([name, uri]);
  const byKey = new Map(recorded.map((item) => [keyOf(item), item]));
  const [before, after]: [Listed[], Listed[]] = [[], []];
  for (const item of live) {
    const old = byKey.get(keyOf(item));
    if (old && canonicalJson(old) === canonicalJson(item)) continue;
    if (old && !isHostile(item)) before.push(old);
    if (old || isHostile(item)) after.push(item);
  }
  return [before, after];
}

/** Without a record of them, prompts and resources can only be linted. */
function extraChanges(recorded: KnownListing | undefined, live: LiveListing): ToolChange[] {
  const [before, after]: [KnownListing, KnownListing] = [{ tools: [] }, { tools: [] }];
  for (const list of EXTRA_LISTS.filter((each) => !live.failed?.includes(each))) {
    const [old = [], now = []] = [recorded?.[list], live[list]];
    if (!recorded) after[list] = now.filter(isHostile);
    else if (old !== now)
      [before[list], after[list]] = list === "resources" ? resourcesToCompare(old, now) : [old, now];
  }
  return diffListings(before, after).changes;
}

function toolChanges(
  { release }: RegistryServer,
  recorded: KnownListing | undefined,
  live: KnownListing,
): ToolChange[] {
  if (toolsDigest(live) === (recorded ? toolsDigest(recorded) : release.tools_digest)) return [];
  const toolsOf = ({ tools, instructions }: KnownListing) => ({ tools, instructions });
  const { bump, changes } = recorded ? diffListings(toolsOf(recorded), toolsOf(live)) : diffNames(release, live);
  if (bump !== "none") return changes;
  return recorded ? [] : [UNKNOWN_CHANGE];
}

function hostileText(live: KnownListing, names: Drift["names"], hasNewInstructions: boolean): string[] {
  const changed = (list: ExtraList) => [list, live[list]?.filter(({ name }) => names[list].has(name))];
  const findings = lintContract({
    tools: live.tools.filter(({ name }) => names.tools.has(name)),
    instructions: hasNewInstructions ? live.instructions : undefined,
    ...Object.fromEntries(EXTRA_LISTS.map(changed)),
  });
  return findings.filter(isError).map(({ what }) => what);
}

/**
 * How a live listing differs from the accepted one, or from the contract if none was accepted yet. Gives undefined if it
 * does not differ, or if the server has no record.
 */
export async function driftOf(
  server: InstalledServer,
  accepted: KnownListing | undefined,
  live: LiveListing,
): Promise<Drift | undefined> {
  if (server.kind !== "registry" || !(accepted || server.release.tools_digest)) return undefined;
  const contract = accepted ? undefined : await recordedContract(server);
  const recorded = accepted ?? contract?.listing;
  const ofTools = toolChanges(server, recorded, live);
  const changes = [...ofTools, ...extraChanges(contract?.isOfOtherRelease ? undefined : recorded, live)];
  const real = changes.filter(({ bump }) => bump !== "none");
  if (real.length === 0) return undefined;

  const namesOf = (list: ExtraList) =>
    new Set(real.flatMap(({ subject, name = "" }) => (subject === SUBJECTS[list] ? name : [])));
  // A digest alone does not say which tool has changed, so all of them are in doubt.
  const isAllInDoubt = !recorded && ofTools.length > 0;
  const names = {
    tools: new Set(isAllInDoubt ? live.tools.map(({ name }) => name) : real.flatMap(({ tool }) => tool || [])),
    prompts: namesOf("prompts"),
    resources: namesOf("resources"),
    resource_templates: namesOf("resource_templates"),
  };
  const warnings = hostileText(live, names, isAllInDoubt || ofTools.some(({ tool }) => !tool));
  return { ...withoutSecrets(server, { bump: highestBump(real.map(({ bump }) => bump)), changes, warnings }), names };
}

export const formatDrift = (drift: Drift): string =>
  [formatDiff(drift), ...drift.warnings.map((text) => `Warning: ${text}`)].join("\n");

/** "tools", unless only prompts or resources have changed. */
export const whatDrifted = ({ changes }: Drift): string =>
  changes.every(({ subject }) => subject) ? "prompts or resources" : "tools";

export const driftFinding = (name: string, drift: Drift): Finding =>
  warning("SERVER_TOOLS_CHANGED", {
    what: `${quoted(name)} lists other ${whatDrifted(drift)} than those that were recorded`,
    why: "The hub withholds the changed and new ones until you accept them.",
    detail: formatDrift(drift),
    fix: commandLine("accept", name),
  });
