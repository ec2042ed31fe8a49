const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Parsing would round a 64-bit id, and two different ones would compare as equal. */
function parse(text, name) {
  const source = text.replace(/^\ufeff/, "");
  try {
    JSON.parse(source);
  } catch (cause) {
    throw new Error(`"${name}" is not JSON: ${cause.message}`);
  }
  const isRounded = (token) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  const marked = source.replace(STRING_OR_NUMBER, (token) => (isRounded(token) ? `{"\\u0000":"${token}"}` : token));
  return JSON.parse(marked, (_key, value) => (value?.["\0"] ? BigInt(value["\0"]) : value));
}

const shapeOf = (value) => (Array.isArray(value) ? "list" : value !== null && typeof value === "object" && "object");

function* compare(before, after, path) {
  if (!shapeOf(before) || shapeOf(before) !== shapeOf(after)) {
    if (before !== after) yield { kind: "changed", path, before, after };
    return;
  }
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const at = `${path}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
    if (!Object.hasOwn(after, key)) yield { kind: "removed", path: at, before: before[key] };
    else if (!Object.hasOwn(before, key)) yield { kind: "added", path: at, after: after[key] };
    else yield* compare(before[key], after[key], at);
  }
}

export function run({ before, after }) {
  const changes = [...compare(parse(before, "before"), parse(after, "after"), "")];
  const shown = JSON.stringify(changes, (_key, value) => (typeof value === "bigint" ? String(value) : value));
  return { equal: changes.length === 0, changes: JSON.parse(shown) };
}
