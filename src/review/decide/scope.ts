import { type Finding, warning } from "../../findings/finding.ts";
import { counted, quoted } from "../../findings/text.ts";
import { layout } from "../../formats/layout.ts";
import { foldersOf, isEntryFile, skillOf } from "../change.ts";
import type { Facts } from "../facts.ts";
import { WAIT } from "./maintainer.ts";

type ChangeRule = (facts: Facts) => Finding[];

const FILES_SHOWN = 20;

export const nothingIsRemoved: ChangeRule = ({ entries }) =>
  entries
    .filter(({ wasListed, isListed }) => wasListed && !isListed)
    .map(({ name }) =>
      warning("REVIEW_REMOVAL", {
        file: layout.manifest(name),
        what: `${quoted(name)} is removed or renamed`,
        why: "Entries are deprecated, not removed: users have it installed, and a stranger could take the name.",
        fix: 'Restore it, and set "deprecated": true, with "deprecated_by" if it has a successor.',
      }),
    );

export const skillsAreRead: ChangeRule = ({ change }) =>
  foldersOf(change.files, skillOf).map((name) =>
    warning("REVIEW_SKILL", {
      file: `${layout.skills}/${name}/SKILL.md`,
      what: `The skill ${quoted(name)} changes`,
      why: "A skill instructs a model and may run a script, so a maintainer reads every change to one.",
      fix: "Nothing: wait for a maintainer.",
    }),
  );

export const onlyEntriesChange: ChangeRule = ({ change }) => {
  const paths = change.files.filter((file) => !isEntryFile(file) && !skillOf(file)).map(({ path }) => path);
  if (paths.length === 0) return [];
  const isGenerated = (path: string) => path === layout.index || path.startsWith(`${layout.histories}/`);
  const more = paths.length > FILES_SHOWN ? [`and ${paths.length - FILES_SHOWN} more`] : [];
  return [
    warning("REVIEW_OTHER_FILE", {
      ...(paths.length === 1 && { file: paths[0] }),
      what: `The change touches ${counted(paths.length, "file")} outside the entries`,
      why: "An entry is its manifest.json, contract.json, lock.json and README.md, and anything else can affect every user.",
      fix: paths.some(isGenerated) ? "Leave out the index and the history: the workflows write them." : WAIT,
      ...(paths.length > 1 && { detail: [...paths.slice(0, FILES_SHOWN), ...more].join("\n") }),
    }),
  ];
};

export const changeWasReadInFull: ChangeRule = ({ change }) => {
  if (change.isComplete) return [];
  return [
    warning("REVIEW_TOO_LARGE", {
      what: "The change is too large to be read in full from GitHub",
      why: "The part that was not read could contain anything.",
      fix: "Split it, or have a maintainer run hive-mcp registry check on a checkout of it.",
    }),
  ];
};
