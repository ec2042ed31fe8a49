import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sandboxProblem } from "../../src/process/sandbox.ts";
import { type Language, scaffoldSkill } from "../../src/skills/scaffold.ts";
import { greet, overStdio, start } from "../hub-peers.ts";
import { BARE_NODE, cleanEnvironment, hiveMcp, median, type Row, type Suite, timed } from "../measure.ts";

const SKILLS = 1000;
/** More skills than the hub keeps a process ready for. */
const IN_ROTATION = 8;
const CALLS = 8;
const ROUNDS = 4;

/** A version manager's Python is seldom an optimised build, and a slow baseline would flatter the ratio. */
const PYTHON = "/usr/bin/python3";
const BARE = { python: [PYTHON, "-c", "pass"], node: BARE_NODE.argv };

/** With this path, a skill runs on the baseline's own interpreter. */
const hubOn = (scratch: string, folder: string) =>
  start(hiveMcp(["serve", "--skills", folder], { env: { HIVE_HOME: join(scratch, "home"), PATH: dirname(PYTHON) } }));

function makeSkills(folder: string, language: Language, count: number): string {
  mkdirSync(folder);
  for (let index = 0; index < count; index++) scaffoldSkill(join(folder, `skill-${index}`), language);
  return folder;
}

/** The two take turns in blocks, with a rest between, so that a process started ahead never slows the baseline. */
async function inBlocks(actions: (() => Promise<unknown>)[], pauseMs: number): Promise<number[]> {
  const times = actions.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, action] of actions.entries()) {
      await sleep(200);
      await action();
      for (let call = 0; call < CALLS; call++) {
        if (pauseMs) await sleep(pauseMs);
        times[index]?.push(await timed(action));
      }
    }
  }
  return times.map(median);
}

async function* calls(scratch: string, language: Language): AsyncIterable<Row> {
  const [command = "", ...args] = BARE[language];
  const bare = () => once(spawn(command, args, { env: cleanEnvironment }), "close");
  const hub = hubOn(scratch, makeSkills(join(scratch, language), language, IN_ROTATION));
  const peer = overStdio(hub);
  async function call(index: number): Promise<void> {
    const { content } = await peer.ask("tools/call", { name: `skill-${index}`, arguments: { name: "Ada" } });
    if (!content?.[0]?.text.includes("Hello, Ada!")) throw new Error(content?.[0]?.text);
  }
  let turn = 0;
  const cases = [
    ["called again after a pause", () => call(0), 150],
    ["called back to back", () => call(0), 0],
    ["cold: not called lately", () => call(turn++ % IN_ROTATION), 150],
  ] as const;
  const isolation = (await sandboxProblem()) ? "no sandbox" : "sandboxed";
  try {
    await greet(peer);
    for (const [when, action, pauseMs] of cases) {
      const [ours = 0, value = 0] = await inBlocks([action, bare], pauseMs);
      const baseline = { name: [basename(command), ...args].join(" "), value };
      yield {
        name: `A ${language} skill over MCP, ${isolation}, ${when}`,
        ours,
        unit: "ms",
        baseline,
        goal: { atMost: 1.5 },
      };
    }
  } finally {
    await hub.stop();
  }
}

async function listing(scratch: string): Promise<Row> {
  const folder = makeSkills(join(scratch, "many"), "python", SKILLS);
  const times: number[] = [];
  for (let round = 0; round < 7; round++) {
    const began = performance.now();
    const hub = hubOn(scratch, folder);
    const { tools } = await greet(overStdio(hub));
    times.push(performance.now() - began);
    await hub.stop();
    if (tools.length !== SKILLS) throw new Error(`${tools.length} skills were listed`);
  }
  return {
    name: "1,000 skills, from starting the hub to its tool list",
    ours: median(times),
    unit: "ms",
    goal: { atMost: 1000 },
  };
}

export const run: Suite = async function* (scratch) {
  yield* calls(scratch, "python");
  yield* calls(scratch, "node");
  yield await listing(scratch);
};
