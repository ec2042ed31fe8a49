export const PYPI = process.env.UV_DEFAULT_INDEX ?? "";

/** The indexes that uv's variables name, in the order in which uv asks them. */
export function pythonIndexes(env = process.env): string[] {
  const listed = `${env.UV_INDEX ?? ""} ${env.UV_EXTRA_INDEX_URL ?? ""}`.split(/\s+/).filter(Boolean);
  return [...listed, env.UV_DEFAULT_INDEX || env.UV_INDEX_URL || PYPI].map((index) => index.replace(/^[\w.-]+=/, ""));
}
