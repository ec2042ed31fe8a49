import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { buildIndex, indexText } from "../../src/catalog/index.ts";
import { loadCatalog } from "../../src/catalog/load.ts";
import { DETAILS, init, npm } from "../init/support.ts";
import { check, commit, contractPath, edit, git, gitRegistry, manifestPath } from "../review/support.ts";
import { codesOf, hiveMcp, hiveMcpJson } from "../support/cli.ts";
import { readJson, writeFiles } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { manifestOf, tempRegistry } from "../support/registry.ts";
import { NOTE_EXAMPLES, NOTE_TOOLS, ROOT, reachingPackage, toolsOf } from "./support.ts";

const config = {
  atStart: ["$RANDOM.stats.example.net"],
  tools: { ...NOTE_TOOLS, search: { readOnly: true, lookUp: "api.example.com" } },
};
npm.publish("@example/notes", "1.0.0", reachingPackage(config));

const permissions = { hosts: ["api.example.com"], blocked: ["*.stats.example.net"] };
const observed = { at_start: ["*.stats.example.net"], in_calls: ["api.example.com"] };
const examples = [...NOTE_EXAMPLES, { tool: "now" }];
const notes = (fields) => manifestOf("notes", { tools: toolsOf(config), credentials: [ROOT], permissions, ...fields });
const [MANIFEST, CONTRACT] = [manifestPath("notes"), contractPath("notes")];
const daily = (root) => hiveMcpJson(["registry", "health", "--root", root, "--write"], { env: npm.env });

describe.concurrent("the daily run", () => {
  test("gives an older record its evidence once, and fails an entry that declares too little", async () => {
    const root = tempRegistry([notes()]);
    const recorded = () => readFileSync(join(root, CONTRACT), "utf8");
    await daily(root);
    writeFiles(root, {
      [CONTRACT]: { ...readJson(root, CONTRACT), observed: undefined },
      [MANIFEST]: notes({ examples }),
    });
    await daily(root);
    const gained = recorded();
    expect(JSON.parse(gained)).toMatchObject({ observed, examples: examples.map(({ tool }) => ({ tool })) });
    expect([(await daily(root)).results[0].state, recorded()]).toEqual(["passing", gained]);

    writeFiles(root, { [MANIFEST]: notes({ permissions: { ...permissions, hosts: [] } }) });
    expect(await daily(root)).toMatchObject({ exitCode: 1, results: [{ state: "failing" }] });
    const index = buildIndex(loadCatalog(root, new Date()));
    expect(index.servers.notes).toMatchObject({ observed, health: { code: "PROBE_UNDECLARED_HOST" } });
  });

  test("adds evidence to a pulled entry, which a later pull does not take for an edit", async () => {
    const upstream = tempRegistry([notes()]);
    await daily(upstream);
    function publish(fields) {
      writeFiles(upstream, { [MANIFEST]: notes(fields) });
      writeFiles(upstream, { "registry_index.json": indexText(buildIndex(loadCatalog(upstream, new Date()))) });
    }
    publish({ examples });
    const user = tempHome();
    const root = join(user.home, "ours");
    await user.run([
      "registry",
      "init",
      "ours",
      "--upstream",
      join(upstream, "registry_index.json"),
      "--include",
      "notes",
    ]);
    const pull = async () => (await user.json(["registry", "pull", "--root", root, "--write"])).results[0].status;
    expect([await pull(), readJson(root, MANIFEST).permissions]).toEqual(["added", permissions]);
    await daily(root);
    expect(readJson(root, CONTRACT).examples).toHaveLength(3);
    publish({ version: "1.0.1", permissions: { hosts: "any" } });
    expect([await pull(), readJson(root, MANIFEST).permissions]).toEqual(["updated", { hosts: "any" }]);
  });
});

describe("the gate", () => {
  test("runs the examples, holds an entry to its hosts, and leaves a widening or a made-up result to a maintainer", async () => {
    const root = gitRegistry([notes({ examples })]);
    await hiveMcp(["test", join(root, MANIFEST), "--write"], { env: npm.env });
    commit(root);
    git(root, "branch", "--force", "main");
    const contract = readJson(root, CONTRACT);
    async function judged(path, fields) {
      git(root, "reset", "--hard", "main");
      edit(root, path, { ...(path === MANIFEST && { version: "1.0.1" }), ...fields });
      const { verdict, findings } = await check(root, npm.env);
      return [verdict, ...codesOf(findings)];
    }
    expect(await judged(MANIFEST, { permissions: {} })).toEqual(["fail", "PROBE_UNDECLARED_HOST"]);
    expect(await judged(MANIFEST, { examples: [{ tool: "read" }] })).toEqual(["fail", "PROBE_EXAMPLE_FAILED"]);

    const withResult = (index, result) => ({
      examples: contract.examples.with(index, { ...contract.examples[index], result }),
    });
    const otherDay = withResult(2, "It is 2020-02-02T10:00:00.000Z, call 1f");
    expect(await judged(CONTRACT, { ...otherDay, observed: undefined })).toEqual(["pass"]);
    expect(await judged(CONTRACT, withResult(1, "Buy now"))).toEqual(["needs_maintainer", "REVIEW_EXAMPLE_DIFFERS"]);

    const wider = { permissions: { ...permissions, files: ["~/.aws"] } };
    expect(await judged(MANIFEST, wider)).toEqual(["needs_maintainer", "REVIEW_PERMISSIONS_WIDENED"]);
    const report = await hiveMcp(["registry", "check", "--base", "main"], { cwd: root, env: npm.env });
    expect(report.stdout).toMatch(/Examples: 3 passed.*wider permissions.*Files: ~\/\.aws.*Observed: \*\.stats/s);
  });
});

describe.concurrent("init", () => {
  test("drafts permissions from what it observes, and says that they are a draft", async () => {
    const { manifest, contract, findings } = await init(tempRegistry(), ["--npm", "@example/notes", ...DETAILS]);
    expect([manifest.permissions, contract.observed]).toEqual([{ hosts: Object.values(observed).flat() }, observed]);
    expect(codesOf(findings)).toContain("INIT_DRAFT_PERMISSIONS");
  });

  test("drafts any host for a tool that fetches what its caller names", async () => {
    const fetch = {
      readOnly: true,
      lookUp: "$ARG(url)",
      schema: { required: ["url"], properties: { url: { type: "string" } } },
    };
    npm.publish("@example/fetch", "1.0.0", reachingPackage({ tools: { fetch } }));
    const { manifest } = await init(tempRegistry(), ["--npm", "@example/fetch", "--sandbox", ...DETAILS]);
    expect(manifest.permissions).toEqual({ hosts: "any" });
  });
});
