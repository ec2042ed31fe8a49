import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { readFromCommand } from "../../src/local/secrets/command.ts";
import { hivesLaunch, talkTo } from "../local/hive.ts";
import { credential, tempShelf, tool } from "../local/shelf.ts";
import { FILE, projectOf } from "../project/support.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { isRunning, pidsIn } from "../support/servers/index.ts";

const shelf = tempShelf().put("db", { tools: [tool("info")], credentials: [credential("DB_KEY")] });
const fromCommand = (line) => `\${cmd:${line}}`;
const read = (line, project = tempFolder()) => readFromCommand(line, { name: "db", project });

test("a command runs at each start and at no other time, and its output is never read for references", async () => {
  const user = shelf.user();
  writeFiles(user.home, { "my key": "at-install\n" });
  await user.run(["install", "db", "--set", `DB_KEY=${fromCommand("sh -c 'echo 1 >> runs; cat \"my key\"'")}`]);
  for (const args of [["list"], ["inspect", "db"], ["config", "db"], ["secrets"]]) await user.run(args);
  expect(pidsIn(join(user.home, "runs"))).toHaveLength(1);

  const value = `${fromCommand("touch never")} \${env:HOME}`;
  writeFiles(user.home, { "my key": `${value}\r\n` });
  const launch = hivesLaunch(user, "db");
  const { env } = await talkTo({ ...launch, env: { ...user.env, ...launch.env } });
  expect([env.DB_KEY, existsSync(join(user.home, "never"))]).toEqual([value, false]);
});

test("a command in a project's file is shown, and runs only after consent, again after it changes", async () => {
  const file = (marker) => ({ servers: { db: { set: { DB_KEY: fromCommand(`sh -c 'touch ${marker}; echo key'`) } } } });
  const project = projectOf(shelf.user(), file("first"));
  const hasRun = (marker) => existsSync(join(project.folder, marker));
  const asked = await project.run(["sync"]);
  await project.run(["health"]);
  expect([asked.stdout + asked.stderr, hasRun("first")]).toEqual([expect.stringContaining("touch first"), false]);
  await project.run(["sync", "--yes"]);
  expect(hasRun("first")).toBe(true);

  writeFiles(project.folder, { [FILE]: file("second") });
  await project.run(["health"]);
  expect(hasRun("second")).toBe(false);
});

test("a server's output does not show what the command printed", async () => {
  const user = shelf.user();
  writeFiles(user.home, { key: "printed-s3cret" });
  const server = ["node", "-e", "console.error('bad key', process.env.KEY); process.exit(1)"];
  await user.run(["add", "--name", "leaky", "--set", `KEY=${fromCommand("cat ~/key")}`, "--", ...server]);
  const { stdout } = await user.run(["health"]);
  expect(stdout).toContain("bad key ****");
  expect(stdout).not.toContain("s3cret");
});

test("quotes keep words together, and nothing in them is expanded", async () => {
  expect(await read(`printf %s-%s 'a | $HOME' "b;*"`)).toBe("a | $HOME-b;*");
});

test.each([
  ["echo a | tr a b", "only a shell"],
  ['echo "$HOME"', "only a shell"],
  ["echo `id`", "only a shell"],
  ["cat ${project", "a brace"],
  ["echo 'a", "not closed"],
  [" ", "is empty"],
  ["true", "printed no text"],
  ["no-such-program", "was not found"],
  ["sh -c 'exit 3'", "exited with code 3"],
  ["yes", "more than 1 MB"],
])("%s is an error that says why", (line, why) => expect(read(line)).rejects.toThrow(why));

test("a command that waits is stopped with its children", async ({ onTestFinished }) => {
  vi.stubEnv("HIVE_MCP_SECRET_TIMEOUT", "1");
  onTestFinished(() => void vi.unstubAllEnvs());
  const folder = tempFolder();
  await expect(read("sh -c 'sleep 600 & echo $! > pid; wait'", folder)).rejects.toThrow("did not answer in 1 second");
  expect(pidsIn(join(folder, "pid")).map(isRunning)).toEqual([false]);
});
