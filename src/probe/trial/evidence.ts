import { canonicalJson } from "../../contract/canonical.ts";
import { byCodeUnit } from "../../findings/text.ts";
import type { Contract, Example, ExampleResult, Manifest } from "../../formats/types.ts";

/** The parts of a contract that show what a server did once. They are never matched, and make no new release. */
export type Evidence = Pick<Contract, "observed" | "examples">;

/** In each list of `observed`, as the schema has it. */
export const MAX_OBSERVED = 50;

export const withoutEvidence = ({ observed: _a, examples: _b, ...contract }: Contract): Contract => contract;

/** The fields keep one order, however they were gained. */
export function withEvidence(contract: Contract, { observed, examples }: Evidence): Contract {
  return { ...withoutEvidence(contract), ...(observed && { observed }), ...(examples?.length && { examples }) };
}

const callOf = ({ tool, arguments: input = {} }: Example | ExampleResult): string => canonicalJson([tool, input]);

/** The recorded results, as far as they are those of the manifest's examples: each call may build on the one before. */
export function currentResults({ examples = [] }: Pick<Manifest, "examples">, results: ExampleResult[] = []) {
  const changed = results.findIndex((result, index) => !examples[index] || callOf(examples[index]) !== callOf(result));
  return changed < 0 ? results : results.slice(0, changed);
}

/** Whether two results differ only in their numbers, times and ids. A result that was cut is compared as far as both go. */
export function areAlike(...results: [string, string]): boolean {
  const [a = "", b = ""] = results.map((text) => text.replace(/\b(?=\w*\d)\w+/g, "0"));
  const length = Math.min(a.length, b.length) - 50;
  return results.every((text) => text.endsWith("…")) && length > 0
    ? a.slice(0, length) === b.slice(0, length)
    : a === b;
}

const releaseOf = ({ package: pin, tools }: Contract): string => canonicalJson([pin?.digest, pin?.resolved_at, tools]);

/**
 * What to record after a probe. A result is kept while the release is the same, or while the new one is like it, so that
 * a time in it changes nothing. A probe that could not look keeps what is known of the same release.
 */
export function evidenceToRecord(manifest: Manifest, recorded: Contract | undefined, seen: Contract): Evidence {
  const isSameRelease = recorded !== undefined && releaseOf(recorded) === releaseOf(seen);
  const earlier = currentResults(manifest, recorded?.examples);
  const kept = (result: ExampleResult, index: number) => {
    const old = earlier[index];
    const expected = manifest.examples?.[index]?.expect ?? "";
    const isOutdated = result.result.includes(expected) && !old?.result.includes(expected);
    return old && !isOutdated && (isSameRelease || areAlike(old.result, result.result)) ? old : result;
  };
  return {
    observed: seen.observed ?? (isSameRelease ? recorded.observed : undefined),
    examples: seen.examples?.map(kept) ?? (isSameRelease ? earlier : undefined),
  };
}

/**
 * A recorded contract with what the registry's own probe saw and the record lacks, or undefined if that is nothing. No
 * host is ever dropped, since a server need not look each one up every day.
 */
export function withGainedEvidence(manifest: Manifest, recorded: Contract, seen: Evidence): Contract | undefined {
  const joined = (lists: (string[] | undefined)[], except: string[] = []) =>
    [...new Set(lists.flatMap((list = []) => list))]
      .filter((host) => !except.includes(host))
      .slice(0, MAX_OBSERVED)
      .sort(byCodeUnit);
  const at_start = joined([recorded.observed?.at_start, seen.observed?.at_start]);
  const in_calls = joined([recorded.observed?.in_calls, seen.observed?.in_calls], at_start);
  const earlier = currentResults(manifest, recorded.examples);
  const gained = withEvidence(recorded, {
    observed: seen.observed ? { at_start, in_calls } : recorded.observed,
    examples: [...earlier, ...currentResults(manifest, seen.examples).slice(earlier.length)],
  });
  return canonicalJson(gained) === canonicalJson(recorded) ? undefined : gained;
}
