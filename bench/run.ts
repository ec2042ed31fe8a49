// `npm run bench` runs every suite; `npm run bench -- hub search` runs those.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { hasCorpus, NO_CORPUS } from "./corpus.ts";
import type { Row, Suite } from "./measure.ts";

const figure = (value: number): string =>
  value >= 100 ? Math.round(value).toLocaleString("en") : String(Number(value.toPrecision(3)));

function verdict({ goal }: Row, measured: number): string {
  if (!goal) return "";
  const [bound, holds] =
    "atMost" in goal
      ? [`≤ ${figure(goal.atMost)}`, measured <= goal.atMost]
      : [`≥ ${figure(goal.atLeast)}`, measured >= goal.atLeast];
  return `${bound}: ${holds ? "met" : "**missed**"}`;
}

function tableRow(row: Row): string {
  const { name, ours, unit, baseline, peakMegabytes } = row;
  const ratio = baseline && ours / baseline.value;
  const cells = [
    name,
    `${figure(ours)} ${unit}`,
    baseline ? `${baseline.name}: ${figure(baseline.value)} ${unit}` : "",
    ratio === undefined ? "" : figure(ratio),
    verdict(row, ratio ?? ours),
    peakMegabytes ? `${Math.round(peakMegabytes)} MB` : "",
  ];
  return `| ${cells.join(" | ")} |`;
}

const suites = readdirSync(new URL("suites", import.meta.url)).map((file) => basename(file, ".ts"));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : suites;
console.log(`Node ${process.version}, ${availableParallelism()} cores, ${cpus()[0]?.model}`);
if (!hasCorpus) console.log(`The rows on other catalogs' entries are left out: ${NO_CORPUS}.`);

for (const name of chosen) {
  if (!suites.includes(name)) throw new Error(`There is no suite "${name}". Choose from: ${suites.join(", ")}.`);
  const { run }: { run: Suite } = await import(`./suites/${name}.ts`);
  const scratch = mkdtempSync(join(tmpdir(), "hive-bench-"));
  console.log(
    `\n### ${name}\n\n| Measure | Ours | Baseline | Ratio | Goal | Peak memory |\n| --- | --- | --- | --- | --- | --- |`,
  );
  try {
    for await (const row of run(scratch)) console.log(tableRow(row));
  } catch (cause) {
    console.error(cause);
    process.exitCode = 1;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
