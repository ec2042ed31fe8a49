import { readFileSync } from "node:fs";
import { join } from "node:path";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import type { RegistryIndex } from "../../src/formats/types.ts";
import { hiveMcp, measureOnce, type Suite } from "../measure.ts";

const EVERY = 4;

/** Real npm servers, each fetched from the package registry and started in the sandbox. Nothing is recorded. */
export const run: Suite = async function* () {
  const { servers }: RegistryIndex = JSON.parse(readFileSync(join(packageRoot, layout.index), "utf8"));
  const names = Object.values(servers)
    .filter((entry) => entry.health.state === "passing" && entry.package?.ecosystem === "npm")
    .flatMap(({ name }, place) => (place % EVERY === 0 ? name : []));
  // The package registry may need the caller's certificates or proxy.
  const env = process.env as Record<string, string>;
  const { milliseconds, peakMegabytes } = measureOnce(
    hiveMcp(["registry", "health", ...names], { cwd: packageRoot, env }),
  );
  yield {
    name: `registry health, for each of ${names.length} real servers`,
    ours: milliseconds / names.length,
    unit: "ms",
    peakMegabytes,
  };
};
