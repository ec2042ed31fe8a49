import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BIN, codesOf } from "../support/cli.ts";
import { readJson } from "../support/folders.ts";
import { hivesLaunch, installationsOf, talkTo } from "./hive.ts";
import { credential, tempShelf, tool } from "./shelf.ts";

const tools = [tool("info")];
const shelf = tempShelf().put("db", { tools, credentials: [credential("DB_KEY")] });
const reference = (name) => `\${env:${name}}`;

describe.concurrent("instances on one machine", () => {
  test("a second name has its own values and arguments, and its tools have that name before theirs", async () => {
    const user = shelf.user();
    await user.run(["install", "db", "--set", "DB_KEY=first-key"]);
    const second = await user.json(["install", "db", "--as", "orders", "--set", "DB_KEY=second-key", "--", "--fast"]);
    expect(second).toMatchObject({ exitCode: 0, servers: [{ name: "orders", status: "installed" }] });

    const hub = await talkTo({ command: process.execPath, args: [BIN, "serve"], env: user.env });
    expect([hub.tools, hub.env.DB_KEY, hub.args.includes("--fast")]).toEqual([
      ["info", "orders_info"],
      "first-key",
      false,
    ]);
    const inHive = await talkTo(hivesLaunch(user, "orders", shelf.index));
    expect([inHive.env.DB_KEY, inHive.args.at(-1)]).toEqual(["second-key", "--fast"]);
    expect((await user.json(["info", "orders"])).entry).toBe("db");
  });

  test("a name that runs another entry is not taken over, and a fix keeps the arguments", async () => {
    const other = tempShelf().put("one").put("two").put("risky", { security_sensitive: true });
    const user = other.user();
    await user.run(["install", "one"]);
    expect(codesOf((await user.json(["install", "two", "--as", "one"])).findings)).toEqual(["MCP_INSTALL_FAILED"]);
    const { findings } = await user.json(["install", "risky", "--as", "safe", "--", "--read-only"]);
    expect(findings[0].fix).toBe("hive-mcp install risky --as safe --accept-sensitive -- --read-only");
  });

  test("a stored reference is read at each start, by the hub, by Hive and by a client", async () => {
    const user = shelf.user();
    await user.run(["install", "db", "--set", "DB_KEY=first-key", "--client", "claude-code"]);
    await user.run(["config", "db", "--set", `DB_KEY=${reference("MY_KEY")}`], { env: { MY_KEY: "at-config" } });
    const inClient = readJson(user.home, ".claude.json").mcpServers.db;
    expect(inClient.env.MY_KEY).toBe(`\${MY_KEY}`);
    for (const launch of [{ command: process.execPath, args: [BIN, "serve"] }, hivesLaunch(user, "db"), inClient]) {
      const { env } = await talkTo({ ...launch, env: { ...user.env, ...launch.env, MY_KEY: "at-start" } });
      expect([env.DB_KEY, env.MY_KEY]).toEqual(["at-start", undefined]);
    }
    expect(readFileSync(join(user.state, "installed.json"), "utf8")).not.toContain("at-config");
    expect((await user.json(["health", "db"])).findings).toMatchObject([
      { what: '"db" reads MY_KEY, which is not set' },
    ]);
  });

  test("instances share a tree's code and none of its data, until the last one is removed", async () => {
    const user = tempShelf().publish("diary").user();
    const fileOf = (name, file) => {
      const folder = installationsOf(user).find((one) => one.startsWith(`${name}-`));
      return join(user.state, "servers", folder, "package/node_modules/@example/diary", file);
    };
    await user.run(["install", "diary", "--as", "a"]);
    const shipped = readFileSync(fileOf("a", "fixture.json"), "utf8");
    writeFileSync(fileOf("a", "fixture.json"), `${shipped} `);
    writeFileSync(fileOf("a", "saved.json"), "private");
    expect((await user.run(["install", "diary", "--as", "b"])).stderr).not.toContain("Fetching");
    expect(statSync(fileOf("b", "server.mjs")).ino).toBe(statSync(fileOf("a", "server.mjs")).ino);
    expect([readFileSync(fileOf("b", "fixture.json"), "utf8"), existsSync(fileOf("b", "saved.json"))]).toEqual([
      shipped,
      false,
    ]);

    writeFileSync(fileOf("a", "server.mjs"), "changed");
    expect(await user.run(["install", "diary", "--as", "c"])).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining("Fetching"),
    });
    await user.run(["remove", "a", "b", "c"]);
    expect(readdirSync(join(user.state, "packages"))).toEqual([]);
  });
});
