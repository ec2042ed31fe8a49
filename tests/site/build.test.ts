import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { BIN, codesOf, hiveMcpJson } from "../support/cli.ts";
import { distantFolder, tempFolder, writeFiles } from "../support/folders.ts";
import { packageCopy } from "../support/project.ts";
import { manifestOf, tempRegistry } from "../support/registry.ts";

const MANIFESTS = [manifestOf("notes"), manifestOf("tickets")];
const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 20 });
const build = (root, ...args) => hiveMcpJson(["registry", "build", "--root", root, ...args]);
const script = (name, env) =>
  execa(process.execPath, ["--import", "tsx", `scripts/${name}.ts`], { env, reject: false });

function digests(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(
    files.map((path) => [
      path,
      createHash("sha256")
        .update(readFileSync(join(folder, path)))
        .digest("hex"),
    ]),
  );
}

const first = tempRegistry(MANIFESTS);
const second = join(distantFolder(), "a folder/C# 100%/天气");
let results;
beforeAll(async () => {
  results = await Promise.all([
    build(first, "--site-url", "https://example.com/mcp"),
    script("build", {
      REGISTRY_ROOT: first,
      OUT_DIR: second,
      SITE_URL: "https://example.com/mcp/",
      BASE_URL: "/other/",
    }),
  ]);
});

function builtRegistry(files = {}) {
  const root = tempRegistry(MANIFESTS, files);
  cpSync(join(first, "dist"), join(root, "dist"), { recursive: true });
  return root;
}

describe("the build", () => {
  it("gives the same bytes from the command and from the script, run at once in two folders", () => {
    expect(results).toMatchObject([{ exitCode: 0, servers: 2, site_url: "https://example.com/mcp/" }, { exitCode: 0 }]);
    expect(digests(second)).toEqual(digests(join(first, "dist")));
    expect(readdirSync(first)).toEqual(["dist", "registry"]);
  });

  it("shows no popular or trending server without download counts", () => {
    expect(readFileSync(join(second, "index.html"), "utf8")).not.toMatch(/Popular|Trending/);
  });

  it.each([
    ["an invalid manifest", { "registry/servers/broken/manifest.json": "{" }, "JSON_SYNTAX"],
    ["a README that is not UTF-8", { "registry/servers/notes/README.md": new Uint8Array([255, 254]) }, "FILE_ENCODING"],
  ])("fails on %s, and leaves the last build whole", async (_, files, code) => {
    const root = builtRegistry(files);
    const { exitCode, findings } = await build(root);
    expect([exitCode, codesOf(findings)]).toEqual([1, [code]]);
    expect(digests(join(root, "dist"))).toEqual(digests(second));
    expect(readdirSync(root)).toEqual(["dist", "registry"]);
  });

  it("leaves the last build whole when killed; the next clears up, and keeps what a person added", async () => {
    const root = builtRegistry();
    const killed = execa(process.execPath, [BIN, "registry", "build"], { cwd: root, reject: false });
    await eventually(() => readdirSync(root).some((name) => existsSync(join(root, name, "site/llms.txt")))).toBe(true);
    killed.kill("SIGKILL");
    await killed;
    expect(digests(join(root, "dist"))).toEqual(digests(second));

    writeFiles(root, { "dist/CNAME": "example.com", "dist/servers/stale/index.html": "" });
    expect((await build(root)).exitCode).toBe(0);
    expect(readdirSync(root)).toEqual(["dist", "registry"]);
    expect(readFileSync(join(root, "dist/CNAME"), "utf8")).toBe("example.com");
    expect(readdirSync(join(root, "dist/servers"))).toEqual(["notes", "tickets"]);
  });

  it("refuses to replace a folder or a file that is not an earlier build", async () => {
    const folder = tempFolder({ "index.html": "mine" });
    for (const out of [folder, join(folder, "index.html")]) {
      expect(codesOf((await build(first, "--out", out)).findings)).toEqual(["BUILD_FOLDER_IN_USE"]);
    }
    expect(readFileSync(join(folder, "index.html"), "utf8")).toBe("mine");
  });

  it("names the cause when the package's own path is one that Astro cannot read", async () => {
    const { folder, bin } = packageCopy(join(tempFolder(), "C#"));
    const { stderr } = await execa(process.execPath, [bin, "registry", "build"], {
      cwd: tempRegistry(),
      reject: false,
    });
    expect(stderr).toContain(`Fix: Move "${folder}/" to a path with no "#"`);
  });

  it.each(["example.com/mcp", "https://example.com/?a=1"])("refuses the address %s", async (address) => {
    expect((await build(first, "--site-url", address)).exitCode).toBe(2);
  });
});

describe("npm start", () => {
  it("serves even an empty registry, on another port when PORT is taken, and prints the address", async () => {
    const taken = createServer();
    await new Promise((resolve) => taken.listen(0, "127.0.0.1", resolve));
    const root = tempRegistry();
    const started = script("start", {
      REGISTRY_ROOT: root,
      OUT_DIR: join(root, "dist"),
      PORT: String(taken.address().port),
    });
    onTestFinished(() => {
      started.kill();
      taken.close();
    });
    const { value: line } = await started.iterable({ preserveNewlines: false }).next();
    const address = new URL(/http:\S+/.exec(line)[0]);
    expect(Number(address.port)).not.toBe(taken.address().port);
    expect(await (await fetch(address)).text()).toContain("Nothing is listed yet");
  });

  it("stops with the findings when the registry is invalid", async () => {
    const root = tempRegistry([manifestOf("notes", { version: "one" })]);
    const { exitCode, stderr } = await script("start", { REGISTRY_ROOT: root, OUT_DIR: join(root, "dist"), PORT: "0" });
    expect(exitCode).toBe(1);
    expect(stderr).toContain("notes/manifest.json:4:14 error");
  });
});
