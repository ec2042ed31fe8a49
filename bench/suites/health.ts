import { readFileSync } from "node:fs";
import { join } from "node:path";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import type { RegistryIndex } from "../../src/formats/types.ts";
import { firstRelease } from "../first-release.ts";
import { hiveMcp, measureOnce, type Row, type Suite, sideBySide } from "../measure.ts";
import { medianRow, networkSettings, npmSettings, REAL_SERVERS } from "../real-servers.ts";

const EVERY = 4;

/** One entry at a time, beside the release that had no locks. The sandbox has no cache, so each run is cold. */
async function* rowsAgainstReleased(): AsyncIterable<Row> {
  const released = await firstRelease();
  const releasedCommand = [process.execPath, join(released, "lib", "cli", "hive-mcp.cjs")];
  const env = { ...networkSettings(), ...npmSettings() };
  const rows: Row[] = [];
  for (const name of REAL_SERVERS) {
    const args = ["registry", "health", name];
    const [ours = 0, value = 0] = await sideBySide(
      [hiveMcp(args, { cwd: packageRoot, env }), { argv: [...releasedCommand, ...args], cwd: released, env }],
      3,
    );
    rows.push({ name: args.join(" "), ours, unit: "ms", baseline: { name: "release 0.1.0", value } });
    yield rows.at(-1) as Row;
  }
  yield medianRow(rows, { atMost: 0.5 });
}

/** Real npm servers, each fetched from the package registry and started in the sandbox. Nothing is recorded. */
export const run: Suite = async function* () {
  yield* rowsAgainstReleased();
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
