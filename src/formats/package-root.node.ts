import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The folder that holds this package's `package.json`. */
export const packageRoot = fileURLToPath(new URL("../..", import.meta.url));

/** The compiled form of a `<name>.entry.ts`: one file that Node runs with nothing else. */
export const programPath = (name: string): string => join(packageRoot, "lib", "cli", `${name}.cjs`);

/** Gives a function that loads what a `<name>.entry.ts` exports, on first use. */
export function lazyProgram<Exports>(name: string): () => Exports {
  let loaded: Exports | undefined;
  return () => (loaded ??= createRequire(import.meta.url)(programPath(name)) as Exports);
}
