import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { layout } from "../../src/formats/layout.ts";
import { MEGABYTE } from "../../src/formats/limits.ts";
import { hasCorpus } from "../corpus.ts";
import { writeLargeRegistry } from "../large-registry.ts";
import { bytesIn, hiveMcp, measureOnce, median, type Row, type Suite } from "../measure.ts";

const WHOLE_REGISTRY = 12;
const ONE_ENTRY = 1.5;

interface Job {
  args: (name: string) => string[];
  /** How many times the cost at a tenth of the size it may have. */
  atMost: number;
  /** A long job is run once. */
  isLong?: boolean;
}

/** In this order, since the later ones read the index. */
const JOBS: Record<string, Job> = {
  "registry index": { args: () => ["registry", "index"], atMost: WHOLE_REGISTRY, isLong: true },
  validate: { args: () => ["validate"], atMost: WHOLE_REGISTRY, isLong: true },
  "registry build": { args: () => ["registry", "build", "--out", "dist"], atMost: WHOLE_REGISTRY, isLong: true },
  search: { args: () => ["search", "send email"], atMost: WHOLE_REGISTRY },
  "list --available": { args: () => ["list", "--available"], atMost: WHOLE_REGISTRY },
  "validate, one entry": { args: (name) => ["validate", layout.entry(name)], atMost: ONE_ENTRY },
  info: { args: (name) => ["info", name], atMost: ONE_ENTRY },
  snippet: { args: (name) => ["snippet", name, "--client", "cursor"], atMost: ONE_ENTRY },
  diff: { args: (name) => ["diff", layout.contract(name), layout.contract(name)], atMost: ONE_ENTRY },
};

function registryOf(root: string, times: number) {
  const names = writeLargeRegistry(root, times);
  const env = { HIVE_HOME: join(root, "home") };
  measureOnce(hiveMcp(["registry", "index"], { cwd: root }));
  measureOnce(hiveMcp(["config", "--index-url", join(root, layout.index)], { env }));
  return {
    root,
    size: names.length,
    measure({ args, isLong }: Job) {
      const once = () => measureOnce(hiveMcp(args(names[1] ?? ""), { cwd: root, env }));
      const runs = isLong ? [once()] : Array.from({ length: 6 }, once).slice(1);
      return {
        time: median(runs.map((run) => run.milliseconds)),
        memory: median(runs.map((run) => run.peakMegabytes)),
      };
    },
  };
}

export const run: Suite = async function* (scratch) {
  if (!hasCorpus) return;
  const [small, large] = [registryOf(join(scratch, "small"), 1), registryOf(join(scratch, "large"), 10)];
  const row = (name: string, unit: Row["unit"], ours: number, value: number, atMost?: number): Row => ({
    name: `${name}, ${large.size} entries`,
    ours,
    unit,
    baseline: { name: `${small.size} entries`, value },
    ...(atMost && { goal: { atMost } }),
  });

  for (const [name, job] of Object.entries(JOBS)) {
    const [atSmall, atLarge] = [small.measure(job), large.measure(job)];
    yield { ...row(name, "ms", atLarge.time, atSmall.time, job.atMost), peakMegabytes: atLarge.memory };
    if (job.atMost === WHOLE_REGISTRY) yield row(`${name}: memory`, "MB", atLarge.memory, atSmall.memory, job.atMost);
  }

  const sizes: Record<string, (root: string) => number> = {
    "the index": (root) => statSync(join(root, layout.index)).size,
    "the index, gzipped": (root) => gzipSync(readFileSync(join(root, layout.index))).length,
    "the site": (root) => bytesIn(join(root, "dist")),
  };
  for (const [name, sizeOf] of Object.entries(sizes))
    yield row(name, "MB", sizeOf(large.root) / MEGABYTE, sizeOf(small.root) / MEGABYTE);
};
