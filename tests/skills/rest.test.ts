import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { agentFolder, homeWith, httpHub } from "../hub/support.ts";
import { axeViolations, launchBrowser } from "../support/browser.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { echoFiles, toolFiles, under, zipOf } from "./support.ts";

/** Every answer on a documented path is checked against the hub's own OpenAPI document. */
async function restHub(files, flags = []) {
  const [home, folder] = [homeWith([]), tempFolder(files)];
  const hub = await httpHub(home, ["--skills", folder, ...flags]);
  const send = (path, init = {}, token = hub.owner) =>
    fetch(new URL(path, hub.url), {
      ...init,
      headers: { authorization: `Bearer ${token}`, ...(path === "/mcp" && { "content-type": "application/json" }) },
    });
  const { paths, components } = await (await send("/openapi.json")).json();
  async function ask(path, body = undefined) {
    const method = body === undefined ? "get" : "post";
    const response = await send(`/api/v1${path}`, { method, body, duplex: "half" });
    const answer = await response.json();
    const template = `/api/v1${path.split("?")[0].replace(/(?<=^\/skills\/)(?!upload)[^/]+/, "{name}")}`;
    const { schema } = paths[template][method].responses[response.status].content["application/json"];
    const ajv = new Ajv2020({ strict: false });
    ajv.validate({ ...schema, components }, answer);
    expect(ajv.errors).toBeNull();
    return { ...answer, http: response.status };
  }
  function upload(zip, query = "") {
    const form = new FormData();
    form.set("file", new Blob([zip]), "skill.zip");
    return ask(`/skills/upload${query}`, form);
  }
  const execute = (name, inputs) => ask(`/skills/${name}/execute`, JSON.stringify({ inputs }));
  return {
    ...hub,
    folder,
    send,
    ask,
    upload,
    execute,
    record: () => readFileSync(join(home.state, "skills.jsonl"), "utf8"),
  };
}

describe("the REST API", () => {
  let hub;
  beforeAll(async () => {
    hub = await restHub({
      ...under("echo/", echoFiles("echo", "", { description: 'Repeat a "text" <img src=x>', license: "MIT" })),
      ...under(
        "fails/",
        toolFiles("fails", "main.cjs", "exports.run = ({ text }) => { throw new Error(text); };", {
          category: "odd",
          inputs: [{ name: "text", type: "string" }],
        }),
      ),
      ...under("shout/", echoFiles("shout", "!", { description: "Convert words to capitals", category: "odd" })),
    });
  });

  it("is for the owner's token alone", async () => {
    for (const path of ["/api/v1/skills", "/docs", "/openapi.json"])
      expect((await hub.send(path, {}, "wrong")).status).toBe(401);
    expect(await (await hub.send("/docs", {}, "wrong")).json()).toEqual({
      status: "error",
      error: expect.stringMatching(/hive-mcp token.*browser.*password/),
    });
    expect((await hub.send("/api/v1/skills", {}, await hub.tokenFor(agentFolder({})))).status).toBe(403);
  });

  it.each([
    ["", ["echo", "fails", "shout"], 3],
    ["?q=capital", ["shout"], 1],
    ["?category=odd&limit=1&offset=1", ["shout"], 2],
    ["?q=zebra", [], 0],
  ])("lists /skills%s", async (query, names, total) => {
    expect(await hub.ask(`/skills${query}`)).toMatchObject({ skills: names.map((name) => ({ name })), total });
  });

  it("describes a skill, unknown keys included", async () => {
    expect(await hub.ask("/skills/echo")).toMatchObject({
      license: "MIT",
      instructions: "Use it well.",
      input_schema: { required: ["text"] },
    });
    expect(await hub.ask("/skills/ecko")).toMatchObject({ http: 404, findings: [{ fix: 'Did you mean "echo"?' }] });
  });

  it("runs a skill, and logs each run without its inputs", async () => {
    expect(await hub.execute("echo", { text: "private" })).toMatchObject({
      http: 200,
      status: "success",
      output: { said: "private" },
    });
    expect(await hub.execute("fails", { text: "private" })).toMatchObject({
      http: 200,
      status: "error",
      error: "Error: private",
    });
    expect(await hub.execute("echo", { private: 1 })).toMatchObject({ http: 400, status: "error" });
    expect(hub.record()).toMatch(/"success".*\n.*SKILL_FAILED.*\n.*SKILL_BAD_INPUTS.*\n$/);
    expect(hub.record()).not.toContain("private");
  });

  it("refuses what does not fit, whether or not its length is declared", async () => {
    expect(await hub.ask("/skills?limit=-1")).toMatchObject({ http: 400 });
    for (const body of ["{", "[]", '{"text": "bare"}', '{"inputs": 3}'])
      expect(await hub.ask("/skills/fails/execute", body)).toMatchObject({ http: 400 });
    const streamed = (text) => new Blob([text]).stream();
    expect(await hub.ask("/skills/echo/execute", streamed('{"inputs": {"text": "x"}}'))).toMatchObject({ http: 200 });
    const large = " ".repeat(17 * 1024 * 1024);
    for (const body of [large, streamed(large)])
      expect(await hub.ask("/skills/echo/execute", body)).toMatchObject({ http: 413 });
  });

  it("takes no upload unless it is told to", async () => {
    expect(await hub.upload(zipOf(echoFiles("more")))).toMatchObject({
      http: 403,
      findings: [{ code: "SKILL_UPLOAD_OFF" }],
    });
    expect(readdirSync(hub.folder)).toEqual(["echo", "fails", "shout"]);
  });

  it("has a page that runs a skill and asks nothing of another site", async () => {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ httpCredentials: { username: "any", password: hub.owner } });
    const paths = [];
    page.on("request", (request) => paths.push(request.url().replace(new URL(hub.url).origin, "")));
    await page.goto(new URL("/", hub.url).href);
    expect(await page.textContent("#about")).toBe('Repeat a "text" <img src=x>');
    expect(await page.locator("h2").allTextContents()).toContain("POST /api/v1/skills/upload");
    await page.getByLabel("Inputs").fill('{"text": "from the page"}');
    await page.getByRole("button").click();
    await page.getByText('"said": "from the page"').waitFor();
    expect(paths).toEqual(["/", "/docs", "/api/v1/skills/echo/execute"]);
    expect(await axeViolations(page)).toEqual([]);
  });
});

it("with --allow-upload, serves an upload at once, and keeps the old skill when one fails", async () => {
  const hub = await restHub({}, ["--allow-upload"]);
  const said = async () => (await hub.execute("echo", { text: "x" })).output.said;
  const next = echoFiles("echo", "new ");
  expect(await hub.upload(zipOf(echoFiles("echo")))).toMatchObject({ http: 201, name: "echo" });
  expect(await (await hub.connect()).json("echo", { text: "x" })).toEqual({ said: "x" });
  expect(await hub.upload(zipOf(next))).toMatchObject({ http: 409 });
  expect(await hub.upload(zipOf({ "SKILL.md": next["SKILL.md"] }), "?overwrite=true")).toMatchObject({
    http: 400,
    findings: [{ file: "SKILL.md", line: 7 }],
  });
  expect(await hub.ask("/skills/upload", "no form")).toMatchObject({ http: 400 });
  expect(await said()).toBe("x");
  expect(await hub.upload(zipOf(next), "?overwrite=true")).toMatchObject({ http: 200, replaced: true });
  expect(await said()).toBe("new x");

  const uploads = hub
    .record()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ event }) => event === "upload");
  expect(uploads.map(({ code, status }) => code ?? status)).toEqual([
    "success",
    "SKILL_EXISTS",
    "SKILL_ENTRYPOINT",
    "USAGE",
    "success",
  ]);

  writeFiles(hub.folder, { ...under("more/", echoFiles("more")), "bad/SKILL.md": "" });
  expect(await hub.ask("/admin/reload", "")).toMatchObject({
    loaded: 2,
    failed: [{ folder: join(hub.folder, "bad") }],
  });
});

it.each([
  ["main.py", "number", "def run(inputs): return {'next': inputs['id'] + 1}"],
  ["main.cjs", "integer", "exports.run = ({ id }) => ({ next: BigInt(id) + 1n });"],
  ["main.cjs", "number", "exports.run = ({ id }) => ({ next: BigInt(id * 1) + 1n });"],
])("keeps a long integer exact in %s, as a %s, over REST, MCP and the command", async (file, type, source) => {
  const files = toolFiles("next", file, source, {
    inputs: [{ name: "id", type }],
    outputs: [{ name: "next", type: "integer" }],
  });
  const hub = await restHub(files);
  const inputs = '{"id":100000000000000000000}';
  const post = async (path, body) => (await hub.send(path, { method: "POST", body })).text();
  const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"next","arguments":${inputs}}}`;
  const overMcp = await post("/mcp", call);
  expect(JSON.parse(overMcp).result.content[0].text).toBe('{"next":100000000000000000001}');
  for (const answer of [
    overMcp,
    await post("/api/v1/skills/next/execute", `{"inputs":${inputs}}`),
    (await homeWith([]).run(["skill", "run", hub.folder, "--input", inputs])).stdout,
  ])
    expect(answer).toMatch(/"next": ?100000000000000000001\b/);
});

it("gives a Node script a BigInt only where a number would be wrong", async () => {
  const source = "exports.run = ({ list, size }) => ({ list, types: [...list, size].map((item) => typeof item) });";
  const inputs = [
    { name: "list", type: "array" },
    { name: "size", type: "number" },
  ];
  const folder = tempFolder(toolFiles("types", "main.cjs", source, { inputs }));
  const call = '{"list":[1e20,9007199254740993],"size":9007199254740993}';
  const { stdout } = await homeWith([]).run(["skill", "run", folder, "--input", call]);
  expect(stdout.replace(/\s/g, "")).toContain(
    '{"list":[100000000000000000000,9007199254740993],"types":["number","bigint","number"]}',
  );
});

it("keeps a long integer in SKILL.md exact, as a default and as a choice", async () => {
  const inputs = [{ name: "id", type: "integer", default: 777, enum: [777, 888] }];
  const files = toolFiles("ids", "main.py", "def run(inputs): return inputs", { inputs });
  files["SKILL.md"] = files["SKILL.md"].replaceAll("777", "9007199254740993").replace("888", "-9007199254740995");
  const hub = await restHub(files);
  const post = async (path, body) => (await hub.send(path, { method: "POST", body })).text();
  const execute = (given) => post("/api/v1/skills/ids/execute", `{"inputs":${given}}`);
  expect(await execute("{}")).toMatch(/"id": ?9007199254740993/);
  expect(await execute('{"id":-9007199254740995}')).toMatch(/"id": ?-9007199254740995/);
  expect(await execute('{"id":9007199254740992}')).toContain("SKILL_BAD_INPUTS");
  const exactDefault = /"default": ?9007199254740993/;
  expect(await post("/mcp", '{"jsonrpc":"2.0","id":1,"method":"tools/list"}')).toMatch(exactDefault);
  expect(await (await hub.send("/api/v1/skills/ids")).text()).toMatch(exactDefault);
});
