import { lintText } from "../contract/lint.ts";
import { sameWord } from "../findings/did-you-mean.ts";
import { error, type Finding, type JsonPath, warning } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { eachString, pathText } from "../formats/json-value.ts";
import type { SkillDefinition } from "../formats/types.ts";
import { isOneSlipApart } from "../manifest/names.ts";
import { declaredValueFindings } from "./fields.ts";
import { entryPointOf } from "./skill.ts";

type Rule = (definition: SkillDefinition) => Finding[];

/** The registry's lint, with the fix that suits a file of one's own. */
export const lintWording = (text: string, at: JsonPath, subject: string): Finding[] =>
  lintText(text, at, subject).map((finding) => ({ ...finding, fix: "Remove it, and say only what the skill does." }));

const wordingHidesNothing: Rule = ({ description, inputs, outputs }) => {
  const findings: Finding[] = [];
  eachString({ description, inputs, outputs }, (text, at) => findings.push(...lintWording(text, at, pathText(at))));
  return findings;
};

const fieldNamesAreUnique: Rule = (definition) =>
  (["inputs", "outputs"] as const).flatMap((list) =>
    (definition[list] ?? []).flatMap(({ name }, index, all) => {
      if (all.findIndex((other) => other.name === name) === index) return [];
      return error("SKILL_DUPLICATE_FIELD", {
        at: [list, index, "name"],
        what: `Two ${list} are named ${quoted(name)}`,
        why: "They are the keys of one object.",
        fix: "Rename or remove one.",
      });
    }),
  );

const declaredValuesFit: Rule = ({ inputs = [] }) =>
  inputs.flatMap((input, index) =>
    declaredValueFindings(input).map((finding) => ({
      ...finding,
      at: ["inputs", index, ...(finding.at ?? [])],
      why: `It must be a value that the input ${quoted(input.name)} accepts.`,
    })),
  );

const EXTENSIONS = { "python-script": /\.py$/, "node-script": /\.[cm]?js$/ };

const entryPointFitsType: Rule = ({ execution }) => {
  if (!execution || EXTENSIONS[execution.type].test(entryPointOf(execution).file)) return [];
  return [
    error("SKILL_ENTRYPOINT", {
      at: ["execution", "entrypoint"],
      what: `${quoted(entryPointOf(execution).file)} is not a ${execution.type}`,
      why: "A python-script ends in .py, and a node-script in .js, .mjs or .cjs.",
      fix: 'Correct the file\'s name or "type".',
    }),
  ];
};

const KEYS = {
  top: ["version", "category", "tags", "execution", "inputs", "outputs"],
  execution: ["timeout_seconds", "network"],
  input: ["description", "required", "default", "enum"],
};

function slipsIn(object: object, at: JsonPath, known: string[]): Finding[] {
  return Object.keys(object).flatMap((key) => {
    if (known.includes(key)) return [];
    const isMeant = (word: string) => isOneSlipApart(key, word) || word === `${key}s` || word.startsWith(`${key}_`);
    const meant = sameWord(key, known) ?? known.find(isMeant);
    if (!meant) return [];
    return warning("SKILL_IGNORED_KEY", {
      at: [...at, key],
      at_key: true,
      what: `${quoted(key)} has no effect`,
      why: "An unknown key is kept, but nothing reads it.",
      fix: `Did you mean "${meant}"?`,
    });
  });
}

const keysAreNotSlips: Rule = (definition) => [
  ...slipsIn(definition, [], KEYS.top),
  ...slipsIn(definition.execution ?? {}, ["execution"], KEYS.execution),
  ...(definition.inputs ?? []).flatMap((input, index) => slipsIn(input, ["inputs", index], KEYS.input)),
];

const inputsHaveAScript: Rule = ({ execution, inputs = [] }) => {
  if (execution || inputs.length === 0) return [];
  return [
    warning("SKILL_IGNORED_KEY", {
      at: ["inputs"],
      what: "The skill has inputs, but no script to take them",
      why: 'Without "execution" it is served as a prompt.',
      fix: 'Add "execution" with its "type" and "entrypoint", or remove the inputs.',
    }),
  ];
};

/** For a definition that fits the schema. */
export const RULES: Rule[] = [
  fieldNamesAreUnique,
  declaredValuesFit,
  entryPointFitsType,
  keysAreNotSlips,
  inputsHaveAScript,
  wordingHidesNothing,
];
