import { error, type Finding, FindingError } from "../../findings/finding.ts";
import { quoted, truncate } from "../../findings/text.ts";
import { isLongInteger } from "../../formats/exact-numbers.ts";
import { countKeys, isObject } from "../../formats/json-value.ts";
import { LIMITS } from "../../formats/limits.ts";
import type { SkillDefinition } from "../../formats/types.ts";
import { type FieldsSchema, fieldFindings, inputSchemaOf, outputSchemaOf } from "../fields.ts";

type Values = Record<string, unknown>;

function misfitsOf(schema: FieldsSchema, value: unknown, subject: string): Pick<Finding, "what" | "fix" | "at">[] {
  if (!isObject(value) || isLongInteger(value))
    return [
      { what: `${subject} must be a JSON object, not ${truncate(quoted(value), 60)}`, fix: "Make it an object." },
    ];
  if (countKeys(value, LIMITS.nesting) === undefined)
    return [{ what: `${subject} may be nested ${LIMITS.nesting} levels deep at most`, fix: "Flatten it." }];
  return fieldFindings(schema, value).map(({ what, fix, at }) => ({ what, fix, at }));
}

/** A call's inputs with the defaults filled in. Throws a `FindingError` with every fault. */
export function checkedInputs(definition: SkillDefinition, given: unknown): Values {
  const defaults = (definition.inputs ?? []).map((input) => [input.name, input.default] as const);
  // Models write null for an input that they mean to leave out.
  const inputs = isObject(given)
    ? Object.fromEntries([...defaults, ...Object.entries(given)].filter(([, value]) => value != null))
    : given;
  const why = `The call does not fit the inputs of ${quoted(definition.name)}.`;
  const misfits = misfitsOf(inputSchemaOf(definition), inputs, "The inputs");
  if (misfits.length === 0) return inputs as Values;
  const takesNone = defaults.length === 0 && isObject(inputs) && { fix: "Give no inputs: the skill declares none." };
  throw new FindingError(misfits.map((misfit) => error("SKILL_BAD_INPUTS", { ...misfit, why, ...takesNone })));
}

/** Throws a `FindingError` unless a script has returned what its skill promises. */
export function checkedOutput(definition: SkillDefinition, output: unknown): Values {
  const misfits = misfitsOf(outputSchemaOf(definition), output, "The script's result");
  if (misfits.length === 0) return output as Values;
  throw new FindingError(
    misfits.map(({ what, at }) =>
      error("SKILL_BAD_OUTPUT", {
        what: at ? `The output ${what}` : what,
        why: "Callers rely on the outputs that SKILL.md declares.",
        fix: 'Correct what the script returns, or "outputs".',
      }),
    ),
  );
}
