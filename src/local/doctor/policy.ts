import type { Finding } from "../../findings/finding.ts";
import { listed } from "../../findings/text.ts";
import { policyRefusal } from "../policy.ts";
import { configuredIndex, shownAddress } from "../state/config.ts";
import { type PolicyFile, readPolicies } from "../state/policy-files.ts";

function describe({ path, indexes, allowUnlisted, fault }: PolicyFile): string {
  if (fault) return `Policy ${path}: it cannot be read, so it allows nothing.`;
  const named = indexes ? listed(indexes.map(shownAddress)) || "no index" : "any index";
  return `Policy ${path}: it allows ${named}, and ${allowUnlisted ? "allows" : "refuses"} unlisted servers.`;
}

/** The policies in force, and why `install` would be refused as the machine is set up now. */
export function diagnosePolicy(): { paths: string[]; lines: string[]; findings: Finding[] } {
  const policies = readPolicies();
  const refusal = policyRefusal({ index: configuredIndex() }, policies);
  return { paths: policies.map(({ path }) => path), lines: policies.map(describe), findings: refusal ? [refusal] : [] };
}
