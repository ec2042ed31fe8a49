import { lintText } from "../../contract/lint.ts";
import { didYouMean } from "../../findings/did-you-mean.ts";
import { error, type Finding } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { eachString } from "../../formats/json-value.ts";
import type { Block } from "../../launch/blocks.ts";
import { pathPlaceholders } from "../../launch/permissions.ts";
import { placeholdersIn } from "../../launch/placeholders.ts";
import type { Rule } from "./rule.ts";

/** A manifest with no tools claims none yet, so only the probe can tell. */
export const examplesNameTools: Rule = ({ examples = [], tools }) =>
  examples.flatMap(({ tool }, index) => {
    const names = tools.map(({ name }) => name);
    if (names.length === 0 || names.includes(tool)) return [];
    return error("MANIFEST_EXAMPLE", {
      at: ["examples", index, "tool"],
      what: `${quoted(tool)} is not among the entry's tools`,
      why: "The example would fail, and the entry with it.",
      fix: didYouMean(tool, names) ?? 'Name one of "tools", or remove the example.',
    });
  });

export const examplesCanRun: Rule = (manifest) => {
  const block: Block | undefined = manifest[manifest.transport.default];
  if (!manifest.examples?.length || !block || block.command) return [];
  return [
    error("MANIFEST_EXAMPLE", {
      at: ["examples"],
      what: "The entry has examples, but its default transport is remote",
      why: "The registry never calls a tool of a remote server.",
      fix: 'Remove "examples".',
    }),
  ];
};

/** Braces around a word in lower case are text, as in a GraphQL query, unless it is a credential's variable. */
export const exampleTextArrivesWhole: Rule = (manifest) => {
  const findings: Finding[] = [];
  if (!manifest.examples) return findings;
  const folders = pathPlaceholders(manifest);
  const isVariable = (name: string) =>
    /^[A-Z][A-Z\d_]+$/.test(name) || manifest.credentials?.some(({ env_var }) => env_var === name);
  eachString(manifest.examples, (text, path) => {
    const at = ["examples", ...path];
    const unfilled = placeholdersIn(text).find((name) => isVariable(name) && !folders.includes(`{${name}}`));
    findings.push(...lintText(text, at, "The example"));
    if (!unfilled) return;
    findings.push(
      error("LAUNCH_UNKNOWN_PLACEHOLDER", {
        at,
        what: `Nothing fills {${unfilled}} here`,
        why: 'In an example, only the variable of a credential with "kind": "path" is filled.',
        fix: didYouMean(`{${unfilled}}`, folders) ?? "Write the value itself.",
      }),
    );
  });
  return findings;
};
