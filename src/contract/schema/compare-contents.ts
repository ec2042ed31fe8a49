import { quoted } from "../../findings/text.ts";
import { canonicalJson } from "../canonical.ts";
import { accepts, fits } from "./accepts.ts";
import { boundsOf } from "./bounds.ts";
import {
  breaks,
  type Comparison,
  type Difference,
  difference,
  type Side,
  under,
  unproven,
  verbFor,
} from "./difference.ts";
import { rulesOf } from "./keywords.ts";
import { countOverlaps } from "./overlap.ts";
import { AN_OBJECT, defaultOf, type Shape } from "./reader.ts";
import {
  declaredNames,
  given,
  itemShape,
  keyShape,
  otherPropertiesShape,
  propertyShape,
  requiredNames,
  tupleLength,
  type Variant,
} from "./variant.ts";
import { wordingOf } from "./wording.ts";

/** Generators list a parameter with a default as required, though a caller may leave it out. */
export const isRequired = (variant: Variant, name: string, side: Side): boolean =>
  requiredNames(variant).has(name) && (side === "output" || defaultOf(propertyShape(variant, name)) === undefined);

/** A format or a pattern is trusted to suit its own default, but `not`, `if` and overlapping `oneOf` branches are not. */
function mayRefuse({ variants }: Shape, value: unknown): boolean {
  const fitting = variants.filter((variant) => fits(variant, value) !== false);
  const isDoubtful = (variant: Variant): boolean => rulesOf(variant).some(({ schemas }) => schemas.length > 0);
  return fitting.every(isDoubtful) || countOverlaps(fitting) > 0;
}

/** A call that leaves a parameter out fails when its default does not fit. Null is how generators write "no value". */
function unfitDefault(before: Shape, after: Shape): Difference[] {
  const [old, now] = [defaultOf(before), defaultOf(after) ?? undefined];
  if (now === undefined || canonicalJson(old) === canonicalJson(now) || !mayRefuse(after, now)) return [];
  if (old !== undefined && accepts(before, old) === false) return [];
  return [unproven(`has the default ${quoted(now)}, which its own schema may refuse`)];
}

/** Whether an object says what its other properties hold, as a map does. */
const isMap = (variant: Variant): boolean =>
  given(variant, "additionalProperties").some((schema) => !["true", "false", "{}"].includes(canonicalJson(schema)));

function compareProperty(name: string, before: Variant, after: Variant, { side, compare }: Comparison): Difference[] {
  const [wasDeclared, isDeclared] = [declaredNames(before).has(name), declaredNames(after).has(name)];
  if (wasDeclared && !isDeclared) return [difference("broken", "removed")];
  const [old, now] = [propertyShape(before, name), propertyShape(after, name)];
  const [was, is] = [isRequired(before, name, side), isRequired(after, name, side)];
  const ofDefault = side === "input" ? unfitDefault(old, now) : [];
  if (isDeclared && !wasDeclared && !requiredNames(before).has(name)) {
    const description = wordingOf(now).get("description");
    const wording = description ? { after: description } : {};
    if (is && side === "input") return [difference("broken", "is new and required", wording)];
    const ofMap = isMap(before) ? compare(old, now).filter((each) => breaks(each, side)) : [];
    return [difference("added", side === "input" ? "is new and optional" : "is new", wording), ...ofMap, ...ofDefault];
  }
  const [gained, lost] =
    side === "input" ? ["is now required", "is now optional"] : ["is now always there", "can now be missing"];
  const ofPresence = was === is ? [] : [is ? difference("narrowed", gained) : difference("widened", lost)];
  return [...ofPresence, ...compare(old, now), ...ofDefault];
}

function compareOtherProperties(
  before: Variant,
  after: Variant,
  { side, compare }: Comparison,
  isRoot: boolean,
): Difference[] {
  const [old, now] = [otherPropertiesShape(before), otherPropertiesShape(after)];
  const [wasClosed, isClosed] = [old.variants.length === 0, now.variants.length === 0];
  if (wasClosed === isClosed) return under(".*", compare(old, now));
  const text = `${isClosed ? "no longer" : "now"} ${verbFor(side)} undeclared properties`;
  if (side === "output")
    return [difference(isMap(isClosed ? before : after) ? (isClosed ? "broken" : "added") : "tidied", text)];
  if (!isClosed) return [difference("widened", text)];
  // Generators add and drop `additionalProperties: false` at will. It takes something away only from an
  // object that invited other properties, or that was nothing but them.
  const wasInvited = given(before, "additionalProperties").length > 0 || (!isRoot && declaredNames(before).size === 0);
  return [difference(wasInvited ? "narrowed" : "tidied", text)];
}

export function compareProperties(before: Variant, after: Variant, comparison: Comparison): Difference[] {
  const names = new Set([before, after].flatMap((variant) => [...declaredNames(variant), ...requiredNames(variant)]));
  after.reader.spend(names.size);
  const isRoot = before.parts.includes(AN_OBJECT);
  return [
    ...[...names].sort().flatMap((name) => under(`.${name}`, compareProperty(name, before, after, comparison))),
    ...compareOtherProperties(before, after, comparison, isRoot),
    ...under(".(keys)", comparison.compare(keyShape(before), keyShape(after))),
  ];
}

export function compareItems(before: Variant, after: Variant, { compare }: Comparison): Difference[] {
  const tuple = Math.max(tupleLength(before), tupleLength(after));
  // A position that one side never reaches shows as a changed bound.
  const length = Math.min(tuple + 1, boundsOf(before).upper.value, boundsOf(after).upper.value);
  return Array.from({ length }, (_, index) =>
    under(index < tuple ? `[${index}]` : "[]", compare(itemShape(before, index), itemShape(after, index))),
  ).flat();
}
