import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The folder that holds this package's `package.json`. */
export const packageRoot = fileURLToPath(new URL("../..", import.meta.url));

/** The compiled form of a `<name>.entry.ts`: one file that Node runs with nothing else. */
export const programPath = (name: string): string => join(packageRoot, "lib", "cli", `${name}.cjs`);
