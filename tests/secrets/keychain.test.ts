import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { hivesLaunch, talkTo } from "../local/hive.ts";
import { credential, tempShelf, tool } from "../local/shelf.ts";
import { projectOf } from "../project/support.ts";
import { BIN, codesOf } from "../support/cli.ts";
import { readJson, writeFiles } from "../support/folders.ts";
import { FIXTURE, listeningFixture } from "../support/servers/index.ts";
import { lacks } from "../support/tools.ts";
import { startBus, startKeyring } from "./keyring.ts";

const credentials = [credential("DB_KEY"), credential("TEAM", { secret: false, required: false })];
const shelf = tempShelf().put("db", { tools: [tool("info")], credentials });
const SECRET = "first-s3cret é$&";
const INSTALL = ["install", "db", "--set", `DB_KEY=${SECRET}`, "--set", "TEAM=blue"];

const filesWith = async (text, { home }) => (await execa({ reject: false })`grep -rlF ${text} ${home}`).stdout;
/** With no variable that names the bus, as Hive and desktop clients start a server. */
const keyFrom = async (user, launch) => (await talkTo({ ...launch, env: { ...user.env, ...launch.env } })).env.DB_KEY;
const HUB = { command: process.execPath, args: [BIN, "serve"] };

describe.skipIf(lacks("gnome-keyring-daemon") || lacks("secret-tool"))("the system's keychain", () => {
  test("holds a new secret, for the hub, Hive and a client, until it is replaced or removed", async () => {
    const [user, keyring] = [shelf.user(), await startKeyring(onTestFinished)];
    const { env } = keyring;
    const { stderr } = await user.run([...INSTALL, "--client", "claude-desktop"], { env });
    expect(stderr).toContain(`DB_KEY of "db" is kept in the system's keychain.`);
    expect([await keyring.secrets(), await filesWith("s3cret", user)]).toEqual([[SECRET], ""]);
    const inClient = readJson(user.home, ".config/Claude/claude_desktop_config.json").mcpServers.db;
    for (const launch of [HUB, hivesLaunch(user, "db"), inClient]) expect(await keyFrom(user, launch)).toBe(SECRET);

    await user.run(["config", "db", "--secret", "DB_KEY", "--set", "OWN=own-s3cret"], { env, input: "second-s3cret" });
    expect([await keyring.secrets(), await keyFrom(user, inClient)]).toEqual([
      ["own-s3cret", "second-s3cret"],
      "second-s3cret",
    ]);
    await user.run(["config", "db", "--unset", "OWN"], { env });
    expect(await keyring.secrets()).toEqual(["second-s3cret"]);
    await user.run(["remove", "db"], { env });
    expect([await keyring.secrets(), await filesWith("s3cret", user)]).toEqual([[], ""]);
  });

  test("holds a header, and leaves a project's client file with a variable", async () => {
    const [user, keyring] = [shelf.user(), await startKeyring(onTestFinished)];
    const remote = await listeningFixture({ tools: ["info"] });
    onTestFinished(() => void remote.stop());
    const add = ["add", "--name", "wiki", "--url", remote.url, "--header", "Authorization: Bearer header-s3cret"];
    await user.run(add, { env: keyring.env });
    const launch = hivesLaunch(user, "wiki");
    const { headers } = await talkTo({ ...launch, env: { ...user.env, ...launch.env } });
    expect([headers.authorization, await filesWith("s3cret", user)]).toEqual(["Bearer header-s3cret", ""]);

    await user.run([...INSTALL, "--client", "claude-code", "--scope", "project"], { env: keyring.env });
    expect(readJson(user.home, ".mcp.json").mcpServers.db.env).toEqual({ DB_KEY: `\${DB_KEY}`, TEAM: "blue" });
  });

  test("holds the secret of a project's server", async () => {
    const [project, keyring] = [projectOf(shelf.user()), await startKeyring(onTestFinished)];
    const { env } = keyring;
    await project.run([...INSTALL, "--project", "--yes"], { env });
    expect([await keyring.secrets(), await filesWith("s3cret", project.user)]).toEqual([[SECRET], ""]);
    expect(await project.json(["sync", "--frozen"], { env })).toMatchObject({ exitCode: 0 });
    expect(await keyFrom(project.user, { ...HUB, args: [...HUB.args, "--agent", project.folder] })).toBe(SECRET);
    await project.run(["remove", "db"], { env });
    expect(await keyring.secrets()).toEqual([]);
  });

  test("leaves a secret in the file until one command moves it, also out of a client's config", async () => {
    const [user, keyring] = [shelf.user(), await startKeyring(onTestFinished)];
    const { env } = keyring;
    await user.run([...INSTALL, "--client", "cursor"]);
    await user.run(["config", "db", "--set", "TEAM=red"], { env });
    expect((await user.json(["secrets"], { env })).secrets).toEqual([{ server: "db", name: "DB_KEY", place: "file" }]);
    expect(await filesWith("s3cret", user)).toContain(".cursor/mcp.json");

    expect((await user.json(["secrets", "--move"], { env })).secrets[0].place).toBe("keychain");
    expect([await keyring.secrets(), await filesWith("s3cret", user)]).toEqual([[SECRET], ""]);
    expect(await keyFrom(user, readJson(user.home, ".cursor/mcp.json").mcpServers.db)).toBe(SECRET);

    await user.run(["secrets", "--to", "file"], { env });
    expect([await keyring.secrets(), user.installed().db.overrides.env.DB_KEY]).toEqual([[], SECRET]);
  });

  test("is an error when it is locked, and only for what needs a secret", async () => {
    const [user, keyring] = [shelf.user(), await startKeyring(onTestFinished)];
    const { env } = keyring;
    await user.run(INSTALL, { env });
    await keyring.lock();
    const before = readFileSync(join(user.state, "installed.json"), "utf8");
    const refused = await user.json(["config", "db", "--set", "DB_KEY=second-s3cret"], { env });
    expect([refused.exitCode, codesOf(refused.findings)]).toEqual([1, ["KEYCHAIN_LOCKED"]]);
    expect(readFileSync(join(user.state, "installed.json"), "utf8")).toBe(before);
    expect(codesOf((await user.json(["health"], { env })).findings)).toEqual(["KEYCHAIN_LOCKED"]);
    for (const args of [
      ["list"],
      ["config", "db"],
      ["inspect", "db"],
      ["secrets"],
      ["disable", "db"],
      ["enable", "db"],
    ])
      expect(await user.run(args, { env })).toMatchObject({ exitCode: 0, stderr: "" });

    expect((await user.run(["remove", "db"], { env })).stderr).toContain("hive-mcp secrets --prune");
    expect(codesOf((await user.json(["secrets", "--prune"], { env })).findings)).toEqual(["KEYCHAIN_LOCKED"]);
    await keyring.unlock();
    expect(await keyring.secrets()).toEqual([SECRET]);
    await user.run(["secrets", "--prune"], { env });
    expect(await keyring.secrets()).toEqual([]);
  });

  test("leaves a server that needs it in the client, and reports the rest of the move, when it is locked", async () => {
    const [user, keyring] = [shelf.user(), await startKeyring(onTestFinished)];
    const own = { command: "node", args: [FIXTURE], env: { OWN_KEY: SECRET } };
    writeFiles(user.home, { ".cursor/mcp.json": { mcpServers: { own } } });
    await keyring.lock();
    const { servers, findings } = await user.json(["connect", "cursor", "--move", "--yes"], { env: keyring.env });
    expect([servers, codesOf(findings)]).toMatchObject([[{ name: "own", status: "stayed" }], ["KEYCHAIN_LOCKED"]]);
    expect(await filesWith(SECRET, { home: join(user.state, "installed.json") })).toBe("");
  });

  test("names a secret that it has lost, and is not taken for absent when it hangs", async () => {
    const [user, keyring] = [shelf.user(), await startKeyring(onTestFinished)];
    const { env } = keyring;
    await user.run(INSTALL, { env });
    await keyring.clear();
    expect((await user.json(["health"], { env })).findings[0].fix).toBe("hive-mcp config db --secret DB_KEY");
    keyring.freeze();
    const refused = await user.json(["config", "db", "--set", "DB_KEY=second-s3cret"], { env });
    expect([codesOf(refused.findings), await filesWith("s3cret", user)]).toEqual([["KEYCHAIN_LOCKED"], ""]);
  });

  test("gives way to the private file where there is none, which is said", async () => {
    for (const env of [(await startBus(onTestFinished)).env, { HIVE_MCP_SECRETS: "" }]) {
      const user = shelf.user();
      const { stderr } = await user.run(INSTALL, { env });
      expect(stderr).toMatch(/DB_KEY of "db" is kept in .*installed\.json, .* since no keychain was found/);
      expect(user.installed().db.overrides.env.DB_KEY).toBe(SECRET);
      expect(codesOf((await user.json(["secrets", "--move"], { env })).findings)).toEqual(["KEYCHAIN_UNAVAILABLE"]);
    }
  });
});
