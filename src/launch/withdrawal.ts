import { isMalware } from "../ecosystems/facts.ts";
import type { IndexEntry } from "../formats/types.ts";

/** Why an entry must not run, if it must not. Known malware counts as a withdrawal. */
export function withdrawalOf({
  withdrawn,
  advisories,
}: Pick<IndexEntry, "withdrawn" | "advisories">): string | undefined {
  const malware = advisories?.find(isMalware);
  return withdrawn ?? (malware && `It is reported as malware (${malware.id}).`);
}
