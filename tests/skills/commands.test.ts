import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { hiveMcp } from "../support/cli.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { listen } from "../support/loopback.ts";
import { tempRegistry } from "../support/registry.ts";
import { echoFiles, skillText, under, zipOf } from "./support.ts";

describe("skill new", () => {
  it.each(["python", "node"])("makes a %s skill that runs", async (language) => {
    const user = tempHome();
    expect(await user.json(["skill", "new", "greeter", "--language", language])).toMatchObject({ exitCode: 0 });
    expect(readFileSync(join(user.home, "greeter/SKILL.md"), "utf8")).toContain("name: greeter\n");
    const { stdout, exitCode } = await user.run(["skill", "run", "greeter", "--input", '{"name": "Ada"}']);
    expect(exitCode).toBe(0);
    expect(JSON.parse(stdout)).toEqual({
      status: "success",
      output: { greeting: "Hello, Ada!" },
      duration_ms: expect.any(Number),
    });
  });

  it("refuses a bad name, and a folder that exists", async () => {
    const user = tempHome();
    writeFiles(user.home, { "mine/SKILL.md": "Mine" });
    expect(await user.json(["skill", "new", "My Skill"])).toMatchObject({
      exitCode: 2,
      findings: [{ fix: expect.stringContaining('"my-skill"') }],
    });
    expect(await user.json(["skill", "new", "mine"])).toMatchObject({
      exitCode: 1,
      findings: [{ code: "SKILL_EXISTS" }],
    });
    expect(readFileSync(join(user.home, "mine/SKILL.md"), "utf8")).toBe("Mine");
  });
});

describe("skill run", () => {
  it("exits with 1 unless it succeeded, and with 2 for inputs that are not JSON", async () => {
    const user = tempHome();
    const prompt = tempFolder({ "SKILL.md": skillText({ name: "words", description: "Only words" }) });
    for (const folder of [tempFolder(echoFiles("echo")), prompt, tempFolder()])
      expect(await user.json(["skill", "run", folder])).toMatchObject({
        status: "error",
        error: expect.any(String),
        exitCode: 1,
      });
    expect(await user.json(["skill", "run", prompt, "--input", "{text}"])).toMatchObject({ exitCode: 2 });
  });

  it("reads inputs from stdin, and logs the run without them in a log that is bounded", async () => {
    const user = tempHome({ files: { "skills.jsonl": "x".repeat(1024 * 1024) } });
    const result = await user.json(["skill", "run", tempFolder(echoFiles("echo")), "--input", "-"], {
      input: '{"text": "private"}',
    });
    expect(result.output).toEqual({ said: "private" });
    expect(readJson(user.state, "skills.jsonl")).toEqual({
      ...{ at: expect.any(String), event: "run", via: "cli", skill: "echo", version: "1.0.0" },
      ...{ status: "success", duration_ms: result.duration_ms },
    });
    expect(statSync(join(user.state, "skills.1.jsonl")).size).toBe(1024 * 1024);
  });
});

describe("skill install", () => {
  it("takes a ZIP or a folder, which can then be listed, run and removed", async () => {
    const user = tempHome({ files: { "skills/broken/SKILL.md": "No front matter" } });
    writeFiles(user.home, { "echo.zip": zipOf(echoFiles("echo")), ...under("next/", echoFiles("echo", "new ")) });
    expect(await user.json(["skill", "install", "echo.zip"])).toMatchObject({ name: "echo", replaced: false });
    expect(await user.json(["skill", "install", "./next"])).toMatchObject({ findings: [{ code: "SKILL_EXISTS" }] });
    expect(await user.json(["skill", "install", "./next", "--overwrite"])).toMatchObject({ replaced: true });
    expect(await user.json(["skill", "list"])).toMatchObject({
      skills: [{ name: "echo", kind: "tool" }],
      findings: [{ code: "SKILL_FRONT_MATTER" }],
      exitCode: 0,
    });
    expect(await user.json(["skill", "run", "echo", "--input", '{"text": "x"}'])).toHaveProperty(
      "output.said",
      "new x",
    );
    expect(await user.json(["skill", "remove", ".."])).toMatchObject({ findings: [{ code: "SKILL_NOT_FOUND" }] });
    for (const name of ["echo", "broken"]) await user.run(["skill", "remove", name]);
    expect(await user.json(["skill", "list"])).toMatchObject({ skills: [], findings: [] });
  });

  it("takes a folder by a name that no registry could have", async () => {
    const user = tempHome();
    writeFiles(user.home, under("Мой skill/", echoFiles("echo")));
    expect(await user.json(["skill", "install", "Мой skill"])).toMatchObject({ name: "echo", exitCode: 0 });
  });

  it("fetches a registry's skill byte for byte, and refuses one that is not as the index says", async () => {
    const picture = Buffer.from([0xef, 0xbb, 0xbf, 0xff, 0, 0xfe]);
    const root = tempRegistry([], under("registry/skills/echo/", { ...echoFiles("echo"), "assets/a #1.png": picture }));
    await hiveMcp(["registry", "index", "--root", root]);
    const server = await listen(({ url = "" }, response) =>
      response.end(readFileSync(join(root, decodeURIComponent(url)))),
    );
    onTestFinished(server.close);
    const user = tempHome({ index: `${server.url}/registry_index.json` });
    const index = readJson(root, "registry_index.json");

    expect(await user.json(["search", "echo"])).toMatchObject({ results: [{ name: "echo", kind: "skill" }] });
    expect(await user.json(["skill", "install", "ecko"])).toMatchObject({
      findings: [{ fix: 'Did you mean "echo"?' }],
    });
    expect(await user.json(["skill", "install", "echo"])).toMatchObject({
      digest: index.skills.echo.digest,
      exitCode: 0,
    });
    expect(readFileSync(join(user.state, "skills/echo/assets/a #1.png"))).toEqual(picture);

    const other = tempHome({ index: join(root, "registry_index.json") });
    writeFiles(root, { "registry/skills/echo/scripts/main.cjs": "exports.run = () => ({});" });
    expect(await other.json(["skill", "install", "echo"])).toMatchObject({
      findings: [{ code: "SKILL_DIGEST_MISMATCH" }],
      exitCode: 1,
    });
    index.skills.echo.files.push("../../taxonomy.json");
    writeFiles(root, { "registry_index.json": index });
    expect(await other.json(["skill", "install", "echo"])).toMatchObject({ findings: [{ code: "SKILL_UNSAFE_FILE" }] });
    expect(existsSync(join(other.state, "skills/echo"))).toBe(false);
  });
});
