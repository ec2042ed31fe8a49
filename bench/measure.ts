import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { programPath } from "../src/formats/package-root.node.ts";

/** One figure beside its baseline, both from the same run. */
export interface Row {
  name: string;
  ours: number;
  unit: "ms" | "MB" | "KB" | "calls/s" | "tokens" | "precision" | "entries";
  baseline?: { name: string; value: number };
  /** A bound on ours over the baseline, or on ours alone where there is none. */
  goal?: { atMost: number } | { atLeast: number };
  peakMegabytes?: number;
}

/** A file in `suites/` exports one of these as `run`. `scratch` is an empty folder, removed afterwards. */
export type Suite = (scratch: string) => AsyncIterable<Row>;

export interface Run {
  argv: string[];
  cwd?: string;
  env?: Record<string, string>;
  /** The exit status to expect. Any other stops the benchmark, since a failure is quick. */
  status?: number;
}

/** Variables such as NODE_EXTRA_CA_CERTS slow every Node process, which would flatter each ratio. */
export const cleanEnvironment = { PATH: process.env.PATH ?? "", HOME: process.env.HOME ?? "" };

export const BARE_NODE: Run = { argv: [process.execPath, "-e", "0"] };

export const hiveMcp = (args: string[], more: Omit<Run, "argv"> = {}): Run => ({
  argv: [process.execPath, programPath("hive-mcp"), ...args],
  ...more,
});

export function percentile(values: number[], fraction: number): number {
  return (
    values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))] ?? Number.NaN
  );
}

export const median = (values: number[]): number => percentile(values, 0.5);

function runToEnd({ argv: [command = "", ...args], cwd, env, status = 0 }: Run): string {
  const result = spawnSync(command, args, { cwd, env: { ...cleanEnvironment, ...env }, maxBuffer: 2 ** 30 });
  if (result.status !== status)
    throw new Error(`${args.join(" ")} exited with ${result.status}:\n${result.stderr ?? result.error}`);
  return result.stderr.toString();
}

export async function timed(action: () => unknown): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** Median milliseconds of each action. They take turns, after one round that warms the caches. */
export async function sideBySide(actions: (Run | (() => unknown))[], rounds: number): Promise<number[]> {
  const times = actions.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, action] of actions.entries()) {
      const took = await timed(typeof action === "function" ? action : () => runToEnd(action));
      if (round > 0) times[index]?.push(took);
    }
  }
  return times.map(median);
}

/** The wall time and the largest resident size of one run and its children, from GNU time. */
export function measureOnce(run: Run): { milliseconds: number; peakMegabytes: number } {
  const start = performance.now();
  const stderr = runToEnd({ ...run, argv: ["time", "-f", "\n%M", ...run.argv] });
  return { milliseconds: performance.now() - start, peakMegabytes: Number(stderr.trim().split("\n").at(-1)) / 1024 };
}

/** A command's time beside a baseline's, with its peak memory. */
export async function compareRuns(
  name: string,
  run: Run,
  {
    against = BARE_NODE,
    baseline = "node -e 0",
    atMost,
    rounds = 15,
  }: { against?: Run; baseline?: string; atMost?: number; rounds?: number } = {},
): Promise<Row> {
  const [ours = 0, value = 0] = await sideBySide([run, against], rounds);
  const { peakMegabytes } = measureOnce(run);
  return {
    name,
    ours,
    unit: "ms",
    baseline: { name: baseline, value },
    ...(atMost && { goal: { atMost } }),
    peakMegabytes,
  };
}

export function bytesIn(folder: string): number {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((item) => item.isFile());
  return files.reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0);
}
