import { basename, dirname } from "node:path";
import { type Finding, findingsOf } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { storedIndex } from "./index/cache.ts";
import { policyRefusal } from "./policy.ts";
import { installedSkillsFolder } from "./skills-home.ts";
import { configuredIndex } from "./state/config.ts";
import { readPolicies } from "./state/policy-files.ts";

function skillNamesIn(address: string): string[] {
  try {
    return Object.keys(storedIndex(address)?.read().skills ?? {});
  } catch (cause) {
    findingsOf(cause);
    return [];
  }
}

/** The indexes that may list an installed skill. None when there is no policy. */
export const skillIndexes = (policies = readPolicies()): string[] => [
  ...new Set(policies.flatMap(({ indexes }) => indexes ?? [configuredIndex()])),
];

/**
 * Gives the policy's refusal of the skill in a folder. An installed skill does not record where it came from, so it
 * counts as listed while an allowed index lists its name.
 */
export function skillRefusals(): (folder: string) => Finding | undefined {
  const policies = readPolicies();
  const allowed = skillIndexes(policies).filter((index) => !policyRefusal({ index }, policies));
  const indexByName = new Map(allowed.flatMap((index) => skillNamesIn(index).map((name) => [name, index])));
  return (folder) => {
    const name = basename(folder);
    const index = dirname(folder) === installedSkillsFolder() ? indexByName.get(name) : undefined;
    return policyRefusal({ label: `the skill ${quoted(name)}`, index }, policies);
  };
}
