import { execa } from "execa";
import { UnreachableError } from "../../network/unreachable.ts";

/** The indexes that uv's variables name before its default one. */
const extraIndexes = (env: NodeJS.ProcessEnv): string[] =>
  `${env.UV_INDEX ?? ""} ${env.UV_EXTRA_INDEX_URL ?? ""}`.split(/\s+/).filter(Boolean);

const chosenDefault = (env: NodeJS.ProcessEnv): string | undefined => env.UV_DEFAULT_INDEX || env.UV_INDEX_URL;

export const usesOnlyPublicIndex = (env: NodeJS.ProcessEnv): boolean =>
  !chosenDefault(env) && extraIndexes(env).length === 0;

const asked = new WeakMap<NodeJS.ProcessEnv, Promise<string>>();

/** uv has no command that prints a setting, but its help names the index that it installs from. */
async function askUv(env: NodeJS.ProcessEnv): Promise<string> {
  const uv = execa({ env, extendEnv: false, reject: false, timeout: 30_000, stdin: "ignore" });
  const { stdout } = await uv`uv --color never pip install --help`;
  const address = /https:\/\/[\w.-]+\/simple/.exec(stdout ?? "")?.[0];
  if (!address) throw new UnreachableError("PyPI's address comes from uv: install it, or set UV_DEFAULT_INDEX");
  return address;
}

export function builtInDefault(env: NodeJS.ProcessEnv): Promise<string> {
  const address = asked.get(env) ?? askUv(env);
  asked.set(env, address);
  return address;
}

/** The indexes in the order in which uv asks them. The last is worked out only if the others lack the project. */
export async function* pythonIndexes(env = process.env): AsyncIterable<string> {
  const unnamed = (index: string) => index.replace(/^[\w.-]+=/, "");
  yield* extraIndexes(env).map(unnamed);
  yield unnamed(chosenDefault(env) || (await builtInDefault(env)));
}
