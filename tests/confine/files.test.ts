import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { credential, tempShelf } from "../local/shelf.ts";
import { codesOf } from "../support/cli.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { PYTHON_SERVER, startPythonIndex } from "../support/python-index.ts";
import { lacks } from "../support/tools.ts";
import { hubInWorld, publishReacher, runtimeFolder } from "./support.ts";

const shelf = tempShelf();
publishReacher(shelf, "reacher", {
  credentials: [credential("NOTES_FOLDER", { kind: "path", secret: false })],
  permissions: { files: ["project", "~/.kube"] },
});
publishReacher(shelf, "closed", { permissions: {} });
publishReacher(shelf, "open", { permissions: { files: "any" } });

const HOME_FILES = {
  ".ssh/id_ed25519": "key",
  ".kube/config": "cluster",
  "app/a.txt": "code",
  "papers/b.txt": "paper",
};
const SESSION = { XDG_RUNTIME_DIR: runtimeFolder };
const bus = { path: join(runtimeFolder, "bus") };
const textOf = (...parts) => readFileSync(join(...parts), "utf8");

async function userWith(...install) {
  const user = shelf.user({ env: SESSION });
  writeFiles(user.home, HOME_FILES);
  expect(await user.json(["install", ...install])).toMatchObject({ exitCode: 0 });
  return user;
}

describe("a confined server", () => {
  const notes = tempFolder({ "note.txt": "note" });
  let user: Awaited<ReturnType<typeof userWith>>;
  let call: Awaited<ReturnType<typeof hubInWorld>>;
  beforeAll(async () => {
    user = await userWith("reacher", "--set", `NOTES_FOLDER=${notes}`);
    await user.run(["install", "closed", "--as", "second"]);
    call = await hubInWorld(user, { cwd: join(user.home, "app") });
  });

  it("reads and writes its declared files at their usual places, and the folder that the user gave it", async () => {
    const read = (path) => call("read", { path });
    expect(await Promise.all(["~/.kube/config", "a.txt", `${notes}/note.txt`].map(read))).toEqual([
      "cluster",
      "code",
      "note",
    ]);
    await call("write", { path: `${notes}/new.txt` });
    expect(textOf(notes, "new.txt")).toBe("written");
  });

  it("does not reach the user's keys, the keychain's bus, our state or another server's data", async () => {
    expect(await call("second_write", { path: "~/secret.txt" })).toBe("done");
    const othersFile = join(user.state, "data/second/closed/home/secret.txt");
    expect(textOf(othersFile)).toBe("written");
    for (const path of ["~/.ssh/id_ed25519", "~/secret.txt", othersFile, join(user.state, "installed.json")])
      expect(await call("read", { path })).toMatch(/^ENOENT/);
    expect(await call("talk", bus)).toMatch(/ENOENT/);
    expect(await call("second_read", { path: "a.txt" })).toMatch(/^ENOENT/);
  });

  it("names a refused path in the call and in doctor, and has it once the user permits it", async () => {
    const paper = join(user.home, "papers/b.txt");
    const fix = `hive-mcp config reacher --allow-path ${paper}`;
    expect(await call("read", { path: paper })).toContain(fix);
    expect(await call("read", { path: `${notes}/absent.txt` })).not.toContain("allow-path");
    expect((await user.run(["doctor", "reacher"], { all: true })).all).toContain(fix);
    // Until then, what it writes there goes to its own home.
    await call("write", { path: "~/papers/draft.txt" });
    await user.run(["config", "reacher", "--allow-path", "papers"]);
    await expect.poll(() => call("read", { path: paper }), { timeout: 20_000 }).toBe("paper");
    expect(textOf(user.home, "papers/draft.txt")).toBe("written");
    expect((await user.json(["config", "reacher", "--revoke", "papers"])).allow_paths).toEqual([]);
  });

  it("is not given the home as its project, and runs outside the sandbox only while the user says so", async () => {
    const fromHome = await hubInWorld(user);
    const key = () => fromHome("read", { path: "~/.ssh/id_ed25519" });
    expect(await key()).toMatch(/^ENOENT/);
    await user.run(["config", "reacher", "--no-confine"]);
    await expect.poll(key, { timeout: 20_000 }).toBe("key");
    expect(await fromHome("talk", bus)).toBe("pong");
    expect((await user.run(["list"])).stdout).toMatch(/^reacher .* not confined\nsecond .*(?<!not) confined$/m);
    await user.run(["config", "reacher", "--confine"]);
    await expect.poll(key, { timeout: 20_000 }).toMatch(/^ENOENT/);
  });

  it("does not start outside the sandbox when that is gone", async () => {
    const { findings } = await user.json(["health", "second"], { env: { PATH: tempFolder() } });
    expect(findings).toMatchObject([
      { code: "SANDBOX_UNAVAILABLE", fix: expect.stringContaining("config second --no-confine") },
    ]);
  });

  it("leaves nothing behind when it is removed", async () => {
    await Promise.all([call.close(), user.run(["remove", "second"])]);
    expect(readdirSync(join(user.state, "data"))).toEqual(["reacher"]);
  });

  it("refuses to permit what is no host, and our own state", async () => {
    for (const flags of [
      ["--allow-host", "a b"],
      ["--allow-path", user.state],
      ["--revoke", "never.test"],
    ])
      expect((await user.json(["config", "reacher", ...flags])).exitCode).toBe(2);
  });
});

describe.concurrent("confinement", () => {
  it.each([
    ['"files": "any"', ["open"]],
    ["the whole home", ["closed", "--allow-path", "~", "--allow-path", runtimeFolder]],
  ])("keeps our state and the keychain's bus from a server that has %s", async (_title, install) => {
    const user = await userWith(...install);
    symlinkSync(user.state, join(user.home, "shortcut"));
    const call = await hubInWorld(user);
    expect(await call("write", { path: "~/papers/c.txt" })).toBe("done");
    expect(textOf(user.home, "papers/c.txt")).toBe("written");
    for (const folder of [user.state, "~/shortcut"])
      expect(await call("read", { path: `${folder}/installed.json` })).toMatch(/^ENOENT/);
    expect(await call("talk", bus)).not.toBe("pong");
    expect(await call("write", { path: "<code>/saved.txt" })).toBe("done");
  });

  it("keeps what a server has saved when it becomes confined, and through later updates", async () => {
    const own = publishReacher(tempShelf(), "jotter");
    const user = own.user();
    const chosen = join(tempFolder({ "list.json": "chosen" }), "list.json");
    expect((await user.run(["install", "jotter", "--set", `LIST=${chosen}`])).stdout).toContain(
      "not confined: it declares no",
    );
    const saved = ["~/.jottings/1.txt", "~/.config/jotter-mcp/state.json", "<code>/data.json"];
    const unconfined = await hubInWorld(user);
    for (const path of saved) await unconfined("write", { path });
    await unconfined.close();
    writeFiles(user.home, HOME_FILES);

    publishReacher(own, "jotter", { version: "1.1.0", permissions: {} });
    expect((await user.run(["update", "jotter", "--yes"])).stderr).toContain("jotter is now confined");
    const confined = await hubInWorld(user);
    await confined("write", { path: "~/.later" });
    await confined.close();
    publishReacher(own, "jotter", { version: "1.2.0", permissions: {} });
    await user.run(["update", "jotter", "--yes"]);

    const updated = await hubInWorld(user);
    for (const path of [...saved, "~/.later"]) expect(await updated("read", { path })).toBe("written");
    expect(await updated("read", { path: chosen })).toBe("chosen");
    expect(await updated("read", { path: "~/.ssh/id_ed25519" })).toMatch(/^ENOENT/);
    expect([existsSync(join(user.home, ".jottings/1.txt")), existsSync(join(user.home, ".later"))]).toEqual([
      true,
      false,
    ]);
  });

  it("names what a server was refused as it started, and installs nothing", async () => {
    const user = shelf.user();
    const file = join(tempFolder({ "key.json": "" }), "key.json");
    const { findings } = await user.json(["install", "closed", "--set", `READ_AT_START=${file}`]);
    expect(findings.at(-1).fix).toContain("hive-mcp install closed --set READ_AT_START=… --allow-path …");
    expect(readdirSync(join(user.state, "data"))).toEqual([]);
  });

  it('says "not confined" on a machine with no sandbox, and of a client\'s own launch', async () => {
    const user = shelf.user();
    const bin = tempFolder();
    for (const name of ["node", "npm"]) symlinkSync(join(process.execPath, "..", name), join(bin, name));
    const run = async (...args) => (await user.run(args, { env: { PATH: bin } })).stdout;
    const installed = await run("install", "closed", "--client", "cursor");
    expect(installed).toContain("It is not confined: no sandbox can be made on this machine");
    expect(installed).toContain("not confined, since Cursor starts it itself");
    for (const command of [["list"], ["info", "closed"]]) expect(await run(...command)).toContain("not confined");
  });

  it("holds a server that listens on a port, and lets it end in its own time", async () => {
    const http = { command: "npx", args: ["-y", "@example/listener", "{port}"], url: "http://127.0.0.1:{port}/mcp" };
    const transport = { supported: ["http"], default: "http" };
    const user = publishReacher(tempShelf(), "listener", { permissions: {}, stdio: undefined, http, transport }).user();
    writeFiles(user.home, HOME_FILES);
    await user.run(["install", "listener"]);
    const call = await hubInWorld(user);
    expect(await call("read", { path: "<code>/stopped" })).toBe("written");
    expect(await call("read", { path: "~/.ssh/id_ed25519" })).toMatch(/^ENOENT/);
  });

  it("lets an imported server keep its files, and the paths and URLs of its settings", async () => {
    const user = shelf.user();
    const [argument, value] = [tempFolder({ "a.txt": "kept" }), tempFolder({ "a.txt": "kept" })];
    const env = { STORE: value, BASE_URL: "http://inner.example.test:8081/api" };
    const closed = { command: "npx", args: ["-y", "@example/closed", argument], env };
    writeFiles(user.home, { ".cursor/mcp.json": { mcpServers: { closed } }, ".closed-mcp/a.txt": "kept" });
    await user.run(["import", "--client", "cursor"]);
    const call = await hubInWorld(user);
    for (const folder of [argument, value, "~/.closed-mcp"])
      expect(await call("read", { path: `${folder}/a.txt` })).toBe("kept");
    expect(await call("get", { url: env.BASE_URL })).toBe("hello from inner.example.test:8081");
    expect(await call("read", { path: "~/.cursor/mcp.json" })).toMatch(/^ENOENT/);
  });

  it.skipIf(lacks("uv"))("holds a server from PyPI, with the Python that it was installed for", async () => {
    const pypi = await startPythonIndex();
    const source = `import os\nassert not os.path.exists(os.path.expanduser("~/.ssh"))\n${PYTHON_SERVER}`;
    const pin = {
      ecosystem: "pip",
      name: "py-echo",
      version: "1.0.0",
      digest: pypi.publish("py-echo", "1.0.0", { source }),
    };
    const launch = { install: { pip: "py-echo" }, stdio: { command: "uvx", args: ["py-echo"] } };
    const tools = [{ name: "echo", inputSchema: { type: "object" } }];
    const user = tempShelf()
      .pin("py-echo", { ...launch, tools, pin, permissions: {} })
      .user({ env: pypi.env });
    writeFiles(user.home, HOME_FILES);
    const { servers } = await user.json(["install", "py-echo"]).finally(pypi.close);
    expect(servers).toMatchObject([{ confined: true, tools: ["echo"] }]);
  });

  it("gives a project's server what the file permits, once the user has seen it and agreed", async () => {
    const user = shelf.user();
    const shared = tempFolder({ "a.txt": "shared" });
    const project = tempFolder();
    mkdirSync(join(project, "docs"));
    const write = (server) => writeFiles(project, { "mcp_registry.json": { servers: { closed: server } } });
    write({ allow_hosts: ["api.example.test"], allow_paths: [shared, "docs"] });
    const { stderr } = await user.run(["sync", "--yes"], { cwd: project });
    expect(stderr).toContain(`Allow:  the host api.example.test\n  Allow:  the files in ${shared}`);
    const call = await hubInWorld(user, { args: ["--agent", project] });
    expect(await call("get", { url: "http://api.example.test/" })).toBe("hello from api.example.test");
    expect(await call("read", { path: `${shared}/a.txt` })).toBe("shared");
    await call("write", { path: "docs/page.md" });
    expect(textOf(project, "docs/page.md")).toBe("written");
    expect(await call("read", { path: "mcp_registry.json" })).toMatch(/^ENOENT/);

    write({ confine: false });
    const refused = await user.json(["sync"], { cwd: project });
    expect(codesOf(refused.findings)).toContain("PROJECT_NEEDS_SYNC");
    expect(refused.stderr).toContain("it is not confined: confinement is turned off");
  });
});
