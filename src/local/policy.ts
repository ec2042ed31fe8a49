import { error, type Finding, FindingError } from "../findings/finding.ts";
import { listed } from "../findings/text.ts";
import { commandLine } from "../launch/shell.ts";
import { shownAddress } from "./state/config.ts";
import { comparableAddress, type PolicyFile, readPolicies } from "./state/policy-files.ts";

/** Something that is about to be read, installed or served. */
export interface PolicySubject {
  /** Its name in a message, such as `"notes"`. Left out, the subject is the index itself. */
  label?: string;
  /** The address of the index that it comes from. Left out, it is unlisted: a command, a URL, a package or a file. */
  index?: string;
  /** Set when that index does not list it now, or cannot be read. */
  isDelisted?: boolean;
  /** For another hub, in place of `index`: the policy files that it obeys. */
  obeys?: string[];
}

const ASK = "ask whoever manages that file";

const unreadable = (path: string, { what, fix, line }: Finding): Finding =>
  error("POLICY_UNREADABLE", {
    what: `The policy ${path} cannot be used${line ? ` (line ${line})` : ""}: ${what}`,
    why: "A policy that cannot be read refuses everything.",
    fix: `${fix} If the file is not yours, ${ASK}.`,
  });

function refusalBy(policy: PolicyFile, { label, index, isDelisted, obeys }: PolicySubject): Finding | undefined {
  const { path, indexes, allowUnlisted, fault } = policy;
  if (fault) return unreadable(path, fault);
  const refuse = (subject: string, why: string, fix: string) =>
    error("POLICY_REFUSED", { what: `The policy ${path} does not allow ${subject}`, why, fix });

  if (obeys) {
    if (obeys.includes(path)) return undefined;
    const fix = `Start that hub with HIVE_MCP_POLICY=${path}.`;
    return refuse(`${label}, which does not obey it`, "That hub could serve anything.", fix);
  }
  if (index !== undefined && indexes && !indexes.map(comparableAddress).includes(comparableAddress(index))) {
    const shown = indexes.map(shownAddress);
    const useAllowed = shown[0] && commandLine("config", "--index-url", shown[0]);
    return refuse(
      `${label ? `${label}, which comes from ` : ""}the index ${shownAddress(index)}`,
      useAllowed ? `It allows only ${listed(shown)}.` : "It allows no index.",
      useAllowed
        ? `${label ? "Remove it, and install it from an allowed index" : "Use an allowed index"}: ${useAllowed}`
        : `To have an index allowed, ${ASK}.`,
    );
  }
  if (allowUnlisted || (index !== undefined && !isDelisted)) return undefined;
  const why = 'It allows only what an index lists, since "allow_unlisted" is not true.';
  return index === undefined
    ? refuse(`${label}, which is unlisted`, why, `Find a listed one with \`hive-mcp search\`, or ${ASK}.`)
    : refuse(
        `${label}, which is no longer found in its index`,
        why,
        "Run `hive-mcp update` to read the index again. If it is still missing, remove it.",
      );
}

/** Why this machine's policy refuses something, or undefined if it is allowed. The finding names the policy's file. */
export const policyRefusal = (subject: PolicySubject, policies = readPolicies()): Finding | undefined =>
  policies.map((policy) => refusalBy(policy, subject)).find(Boolean);

/** Throws a `FindingError` when the policy refuses it. */
export function requireAllowed(subject: PolicySubject): void {
  const refusal = policyRefusal(subject);
  if (refusal) throw new FindingError(refusal);
}
