import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

/** The configurable server. Its settings are listed at the top of the file. */
export const FIXTURE = beside("fixture.mjs");
export const SDK1_SERVER = beside("sdk1.mjs");
export const SDK2_SERVER = beside("sdk2.mjs");

/** The manifest fields that launch a server file over a transport. Spread them into a manifest. */
export function launchFields(file, transport = "stdio", extraArgs = []) {
  const listen = { stdio: [], unix: ["--unix", "{socket_path}"] }[transport] ?? [`--${transport}`, "{port}"];
  const block = { command: "node", args: [file, ...listen, ...extraArgs] };
  return {
    install: undefined,
    stdio: undefined,
    transport: { supported: [transport], default: transport },
    [transport]: transport === "unix" ? { ...block, socket_template: "/tmp/mcp-{name}.sock" } : block,
  };
}

/** The same for the fixture with these settings. */
export const fixtureFields = (config = {}, transport = "stdio") =>
  launchFields(FIXTURE, transport, ["--config", JSON.stringify(config)]);

/** Starts the fixture on a loopback port, to stand for a remote server. */
export async function listeningFixture(config = {}, transport = "http") {
  const child = spawn(process.execPath, [FIXTURE, `--${transport}`, "0", "--config", JSON.stringify(config)]);
  const [line] = await once(child.stdout, "data");
  const url = `http://127.0.0.1:${/\d+/.exec(line)}/${transport === "sse" ? "sse" : "mcp"}`;
  return { url, pid: child.pid, stop: () => child.kill("SIGKILL") };
}

/** The processes that the fixture noted in its `pidFile`. */
export const pidsIn = (file) => (existsSync(file) ? readFileSync(file, "utf8").trim().split("\n").map(Number) : []);

/** A process that nobody has reaped yet does not count. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
