import { packageCommandOf } from "../../ecosystems/package-command.ts";
import { type Finding, type JsonPath, warning } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import type { Manifest } from "../../formats/types.ts";
import { blocksOf } from "../../launch/blocks.ts";
import { resolveLaunch } from "../../launch/resolve.ts";
import { differ, entryDiff } from "../comparison.ts";
import type { EntryRule } from "../facts.ts";
import { isClaim, WAIT } from "./maintainer.ts";

export const entryIsKnown: EntryRule = ({ name, wasListed, after }) => {
  if (wasListed) return [];
  const { status } = after.manifest;
  return [
    warning("REVIEW_NEW_ENTRY", {
      at: ["name"],
      what: `${quoted(name)} is a new entry${status === "community" ? "" : `, and claims the status "${status}"`}`,
      why: "A maintainer looks at every server before it is listed.",
      fix:
        status === "community"
          ? "Nothing: wait for a maintainer."
          : 'Write "status": "community", and ask for promotion later.',
    }),
  ];
};

const distinct = (texts: string[]): string[] | undefined => (texts.length > 0 ? [...new Set(texts)].sort() : undefined);

/**
 * Every URL in the launch, with defaults filled in, because a default can choose the host. A local server's arguments
 * can have URLs too.
 */
const urlsOf = (manifest: Manifest) =>
  distinct(
    blocksOf(manifest).flatMap(([transport, block]) => {
      const launch = block.command || transport !== "stdio" ? resolveLaunch(manifest, { transport }) : undefined;
      const remote = block.url && launch && "url" in launch ? [block.url, launch.url] : [];
      const told = [...(block.args ?? []), ...Object.values({ ...block.env, ...launch?.process?.env })];
      return [...remote, ...told.flatMap((text) => text.match(/\b(?:https?|wss?):\/\/\S+/gi) ?? [])];
    }),
  );

/** `uvx --from` can run another program of the package, and its extras bring other packages. */
const programsOf = (manifest: Manifest) =>
  distinct(
    blocksOf(manifest).flatMap(([, block]) => {
      const { spec, executable } = packageCommandOf(block) ?? {};
      return [spec?.extras ?? [], executable ?? []].flat();
    }),
  );

/** Changing one of these fields needs a maintainer. `read` gives the value to compare. */
const GUARDED: [noun: string, at: JsonPath, read: (manifest: Manifest) => unknown][] = [
  ["maintainer", ["maintainer"], ({ maintainer }) => ({ ...maintainer, github: maintainer.github?.toLowerCase() })],
  ["package's program or extras", ["install"], programsOf],
  ["repository", ["repository"], ({ repository }) => repository],
  ["origin", ["origin"], ({ origin }) => origin],
  ["URL", ["transport"], urlsOf],
  ["status", ["status"], ({ status }) => status],
  ["withdrawal", ["withdrawn"], ({ withdrawn }) => withdrawn],
  ["replacement", ["deprecated_by"], ({ deprecated_by }) => deprecated_by ?? undefined],
];

const guardedField = (at: JsonPath, what: string): Finding =>
  warning("REVIEW_GUARDED_FIELD", {
    at,
    what,
    why: "Users rely on this when they decide to trust the entry.",
    fix: WAIT,
  });

export const guardedFieldsStay: EntryRule = (entry, facts) =>
  GUARDED.flatMap(([noun, at, read]) => {
    // A claim has a finding of its own.
    if (at[0] === "maintainer" && isClaim(entry, facts)) return [];
    const { before, after } = entry;
    const [old, current] = [before && read(before.manifest), read(after.manifest)];
    if (!before || !differ(old, current)) return [];
    return guardedField(at, `The ${noun} changes from ${quoted(old)} to ${quoted(current)}`);
  });

export const safetyMarksStay: EntryRule = ({ before, after }) =>
  (["security_sensitive", "untrusted_output"] as const)
    .filter((mark) => before?.manifest[mark] && !after.manifest[mark])
    .map((mark) => guardedField([mark], `The entry is no longer marked "${mark}"`));

export const newEntryIsNotWithdrawn: EntryRule = ({ wasListed, after }) =>
  !wasListed && after.manifest.withdrawn
    ? [guardedField(["withdrawn"], "The new entry is withdrawn, so it was neither looked up nor started")]
    : [];

export const contractStays: EntryRule = ({ name, before, after }) => {
  if (!before?.contract || after.contract) return [];
  return [
    warning("REVIEW_PIN_LOOSENED", {
      file: layout.contract(name),
      what: "The contract is deleted",
      why: "Whatever is newest after the merge would be recorded in its place.",
      fix: WAIT,
    }),
  ];
};

/** The changes that `diffReleases` marks for a maintainer, such as a new credential or an older package. */
export const riskyChangesAreApproved: EntryRule = (entry) =>
  entryDiff(entry)
    .changes.filter(({ needs_maintainer }) => needs_maintainer)
    .map(({ subject, text }) => {
      const what = text.replace(/^[a-z]/, (letter) => letter.toUpperCase());
      if (subject === "permission") {
        const why = "Users agreed to less, and each of them will be asked again.";
        return warning("REVIEW_PERMISSIONS_WIDENED", {
          at: ["permissions"],
          what: `The server's permissions widen: ${text}`,
          why,
          fix: WAIT,
        });
      }
      if (subject === "read_only") return guardedField(["tools"], what);
      if (subject !== "pin" && subject !== "dependency")
        return guardedField([subject === "credential" ? "credentials" : "install"], what);
      return warning("REVIEW_PIN_LOOSENED", {
        ...(entry.after.contract ? { file: layout.contract(entry.name) } : { at: ["install"] }),
        what,
        why: "Users could lose a fix, or get code that replaced what was reviewed.",
        fix: WAIT,
      });
    });

/** A new tag or category needs a maintainer. One that is in no taxonomy at all is already an error. */
export const tagsExistOnBase: EntryRule = ({ after: { manifest }, findings }, { taxonomy }) =>
  (["tags", "categories"] as const).flatMap((field) => {
    const isRefused = (index: number) => findings.some(({ at }) => !differ(at, [field, index]));
    const words = (manifest[field] ?? []).filter(
      (word, index) => getOwnProperty(taxonomy?.[field], word) === undefined && !isRefused(index),
    );
    if (words.length === 0) return [];
    return warning("REVIEW_NEW_TAG", {
      at: [field],
      what: `The ${field} on the base branch do not include ${listed(words.map(quoted), "or")}`,
      why: "A second word for the same thing would make filters and selections miss entries.",
      fix: WAIT,
    });
  });
