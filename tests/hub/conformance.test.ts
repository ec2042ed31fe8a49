import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { load } from "js-yaml";
import { describe, expect, it } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { manifestOf } from "../support/registry.ts";
import { lacks } from "../support/tools.ts";
import { atEnd, homeWith, httpHub, remote } from "./support.ts";

const SERVER = resolve("tests/hub/conformance-server.mjs");
/** The suites do not start on Node 20. `scripts/test-tools.ts` installs this one. */
const NODE_24 = Number.parseInt(process.versions.node, 10) >= 24 ? process.execPath : resolve(".cache/node24/bin/node");

const SUITES = {
  "2025-11-25": { count: 30, from: "@modelcontextprotocol/conformance", args: [] },
  "2026-07-28": {
    count: 37,
    from: "conformance-alpha",
    args: ["--requirements", "2026-07-28"],
    // It also runs scenarios that are for extensions, or newer than the revision.
    required: () => load(readFileSync("node_modules/conformance-alpha/requirements/2026-07-28.yaml", "utf8")).server,
    headers: ["http-header-validation", "http-custom-header-server-validation"],
  },
};

async function serverUrl() {
  const child = spawn(process.execPath, [SERVER, "--http"], { stdio: ["ignore", "pipe", "inherit"] });
  atEnd(() => child.kill());
  return String(await once(child.stdout, "data")).trim();
}

/** The suites send no token, so this adds one and changes nothing else. */
async function hubUrl(server) {
  const { url, owner } = await httpHub(homeWith([server]));
  const proxy = createServer((incoming, response) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${owner}` };
    const outgoing = request(url, { method: incoming.method, headers }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.on("error", () => {}).pipe(response);
    });
    incoming.pipe(outgoing.on("error", () => response.destroy()));
    response.on("close", () => outgoing.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  atEnd(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}/mcp`;
}

/** Each scenario's failed checks and warnings. */
async function run(suite, url) {
  const folder = tempFolder();
  const program = resolve(`node_modules/${suite.from}/dist/index.js`);
  await execa(NODE_24, [program, "server", "--url", url, "--output-dir", folder, ...suite.args], { reject: false });
  const scenarios = readdirSync(folder).map((name) => {
    const checks = JSON.parse(readFileSync(join(folder, name, "checks.json"), "utf8"));
    const faults = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
    return [
      name.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, ""),
      faults.map((each) => `${each.id}: ${each.errorMessage}`),
    ];
  });
  return new Map(scenarios);
}

const fromStdio = () =>
  hubUrl({ manifest: manifestOf("conformance", { install: undefined, stdio: { command: "node", args: [SERVER] } }) });
const fromHttp = async () => hubUrl(remote("conformance", await serverUrl()));

// A scenario of the alpha waits only half a second for some answers, which a busy machine can miss.
describe.skipIf(lacks(NODE_24))("the conformance suite", { retry: 2 }, () => {
  it.each([
    ["2025-11-25", "directly", serverUrl],
    ["2025-11-25", "through the hub", fromHttp],
    ["2026-07-28", "directly", serverUrl],
    ["2026-07-28", "through the hub", fromHttp],
    ["2026-07-28", "through the hub, from a server on stdio", fromStdio],
  ])("for %s passes every required scenario %s", async (revision, way, start) => {
    const { count, required, headers = [] } = SUITES[revision];
    const faults = await run(SUITES[revision], await start());
    const scenarios = required?.() ?? [...faults.keys()];
    expect(scenarios).toHaveLength(count);
    const checked = way === "directly" ? scenarios : [...scenarios, ...headers];
    expect(checked.map((name) => [name, faults.get(name)])).toEqual(checked.map((name) => [name, []]));
  });
});
