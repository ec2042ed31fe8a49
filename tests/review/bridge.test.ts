import { expect, onTestFinished, test } from "vitest";
import { BRIDGE_PIN_FILE } from "../../src/review/bump/bridge.ts";
import { startGitHub } from "../support/github.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { actions, git, hostedRegistry } from "./support.ts";

/** A bridge that passes each line on as a request. `expand` gives the value that it sends for `${NAME}` in a header. */
const bridge = (expand) => `
const [url, ...args] = process.argv.slice(2);
const [header, value] = args[args.indexOf("--header") + 1].split(":");
const headers = { [header]: value.replace(/\\$\\{(\\w+)\\}/, ${expand}) };
require("readline").createInterface({ input: process.stdin }).on("line", async (body) => {
  const answer = await (await fetch(url, { method: "POST", headers, body })).text();
  if (answer) console.log(answer);
});`;

test("Bump proposes a newer bridge only when it carries a header to a server", async () => {
  const { origin } = hostedRegistry([], {
    [BRIDGE_PIN_FILE]: { version: "1.0.0", resolved_at: "2020-01-02T00:00:00Z" },
  });
  const [github, npm] = await Promise.all([startGitHub(origin), startNpmRegistry()]);
  onTestFinished(() => Promise.all([github.close(), npm.close()]).then(() => {}));
  const { job } = actions(origin, github, npm);
  const publish = (version, time, expand) =>
    npm.publish("mcp-remote", version, { time, files: { "index.js": bridge(expand) } });

  publish("1.0.0", "2020-01-01", "(_, name) => process.env[name]");
  publish("1.1.0", "2021-01-01", '"nothing"');
  expect(await job("bridge-probe", {})).toMatchObject({
    output: "",
    stdout: expect.stringContaining("PROBE_BRIDGE_REFUSED"),
  });

  publish("1.2.0", "2022-01-01", "(_, name) => process.env[name]");
  const { output } = await job("bridge-probe", {});
  await job("bridge-propose", { env: { ...github.env, BRIDGE_PIN: output.replace("pin=", "") } });
  expect(github.issues).toMatchObject([{ branch: "bump/_bridge", title: "Bump mcp-remote to 1.2.0" }]);
  expect(JSON.parse(git(origin, "show", `bump/_bridge:${BRIDGE_PIN_FILE}`)).version).toBe("1.2.0");
}, 120_000);
