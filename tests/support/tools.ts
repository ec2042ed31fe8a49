import { spawnSync } from "node:child_process";

/** For `skipIf`. Never true in CI, where a missing program must fail its tests. */
export const lacks = (program) => !process.env.CI && spawnSync("which", [program]).status !== 0;
