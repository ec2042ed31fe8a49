import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { load } from "js-yaml";
import { withCommas } from "../../src/findings/text.ts";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import { startNpmRegistry } from "../../tests/support/npm-registry.ts";
import { corpusServers, hasCorpus, writeRegistry, writeScratchJson } from "../corpus.ts";
import { cleanEnvironment, hiveMcp, type Suite, sideBySide, timed } from "../measure.ts";

const NAME = "newcomer";
const PACKAGE = "@example/newcomer";
const MANIFEST = {
  name: NAME,
  display_name: "Newcomer",
  version: "1.0.0",
  description: "Repeat a text",
  author: { name: "Example Org" },
  maintainer: { github: "example" },
  repository: "https://github.com/example/newcomer",
  license: "MIT",
  status: "community",
  transport: { supported: ["stdio"], default: "stdio" },
  install: { npm: PACKAGE },
  stdio: { command: "npx", args: ["-y", PACKAGE] },
  tools: [{ name: "echo", description: "Repeat a text" }],
};
const LIST_TOOLS = [
  {
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } },
  },
  { method: "notifications/initialized" },
  { id: 2, method: "tools/list" },
].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

/** The workflows' own set-up step, in a new clone and with an empty cache. bubblewrap installs beside it on a runner. */
async function cloneAndSetUp(scratch: string): Promise<void> {
  const action = load(readFileSync(join(packageRoot, ".github/actions/setup/action.yml"), "utf8"));
  const script = (action as { runs: { steps: { run?: string }[] } }).runs.steps.find((step) => step.run)?.run;
  if (!script) throw new Error("The set-up action has no script.");
  const cwd = join(scratch, "runner");
  await execa`git clone --quiet --depth 1 ${pathToFileURL(packageRoot).href} ${cwd}`;
  const env = {
    GITHUB_ACTION_PATH: join(cwd, ".github/actions/setup"),
    SANDBOX: "false",
    EVERYTHING: "false",
    npm_config_cache: join(scratch, "runner-cache"),
    npm_config_local_prefix: cwd,
  };
  await execa("bash", ["-e", "-c", script], { cwd, env });
}

export const run: Suite = async function* (scratch) {
  if (!hasCorpus) return;
  const npm = await startNpmRegistry();
  try {
    // A server with no dependency installs fastest, which makes the gate's own share as large as it gets.
    const server = readFileSync(join(packageRoot, "tests/support/servers/fixture.mjs"), "utf8");
    npm.publish(PACKAGE, "1.0.0", { bin: "server.mjs", files: { "server.mjs": server } });
    const manifests = corpusServers().map(({ manifest }) => manifest);
    const root = writeRegistry(join(scratch, "gate"), manifests);
    const inRoot = execa({ cwd: root, extendEnv: false, env: { ...cleanEnvironment, ...npm.env } });
    const commit = async () => {
      await inRoot`git add --all`;
      await inRoot`git -c user.name=Bench -c user.email=bench@example.com commit --quiet --message Change`;
    };
    await inRoot`git init --quiet`;
    await commit();
    writeScratchJson(join(root, layout.manifest(NAME)), MANIFEST);
    await commit();

    const gate = async () => {
      const [node = "", ...args] = hiveMcp(["registry", "check", "--base", "HEAD^", "--json"]).argv;
      const { stdout } = await inRoot(node, args);
      if (JSON.parse(stdout).entries[0]?.health?.state !== "passing")
        throw new Error(`The server did not pass:\n${stdout}`);
    };
    const installAndStart = async () => {
      const env = { ...cleanEnvironment, ...npm.env, npm_config_cache: mkdtempSync(join(scratch, "cache-")) };
      const { stdout } = await execa("npx", ["-y", PACKAGE], {
        cwd: scratch,
        extendEnv: false,
        env,
        input: LIST_TOOLS.join(""),
      });
      if (!stdout.includes('"echo"')) throw new Error(`The server listed no tool:\n${stdout}`);
    };
    const [ours = 0, alone = 0] = await sideBySide([gate, installAndStart], 5);
    yield {
      name: `registry check, one new npm server among ${withCommas(manifests.length)}`,
      ours,
      unit: "ms",
      baseline: { name: "installing and starting it with npx", value: alone },
      // One and a half times the baseline, plus a second.
      goal: { atMost: 1.5 + 1000 / alone },
    };

    const event = join(scratch, "event.json");
    writeScratchJson(event, { pull_request: { user: { login: "example" } } });
    const inJob = { GITHUB_EVENT_PATH: event, GITHUB_STEP_SUMMARY: join(scratch, "summary"), RESULTS: scratch };
    const env = { ...cleanEnvironment, ...npm.env, ...inJob, TSX_DISABLE_CACHE: "1" };
    const script = ["--import", import.meta.resolve("tsx"), join(packageRoot, "scripts/workflows/check.ts")];
    yield {
      name: "the Check job's clone, install and script, with no cache",
      ours: await timed(() => cloneAndSetUp(scratch).then(() => inRoot({ env })(process.execPath, script))),
      unit: "ms",
      goal: { atMost: 60_000 },
    };
  } finally {
    await npm.close();
  }
};
