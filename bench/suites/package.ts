import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import { firstRelease } from "../first-release.ts";
import { bytesIn, type Suite, sideBySide } from "../measure.ts";

const BASELINE = "release 0.1.0";

/** Packs a checkout, and gives a function that installs that tarball with an empty cache. */
async function packed(checkout: string, scratch: string) {
  const folder = mkdtempSync(join(scratch, "packed-"));
  const npm = execa({ cwd: folder, env: { npm_config_local_prefix: undefined } });
  const { stdout } = await npm`npm pack --silent ${checkout}`;
  const tarball = join(folder, stdout.split("\n").at(-1) ?? "");
  let prefix = "";
  return {
    async install() {
      prefix = mkdtempSync(join(folder, "prefix-"));
      await npm`npm install --global --no-audit --prefix ${prefix} --cache ${`${prefix}-cache`} ${tarball}`;
    },
    megabytes: () => bytesIn(prefix) / 1e6,
  };
}

export const run: Suite = async function* (scratch) {
  const ours = await packed(packageRoot, scratch);
  const first = await packed(await firstRelease(), scratch);
  const [oursMs = 0, firstMs = 0] = await sideBySide([ours.install, first.install], 1);
  const baseline = { name: BASELINE, value: firstMs };
  yield { name: "install the packed command", ours: oursMs, unit: "ms", baseline, goal: { atMost: 0.2 } };
  yield { name: "its size, installed", ours: ours.megabytes(), unit: "MB", goal: { atMost: 20 } };
  yield {
    name: "the same",
    ours: ours.megabytes(),
    unit: "MB",
    baseline: { name: BASELINE, value: first.megabytes() },
  };
};
