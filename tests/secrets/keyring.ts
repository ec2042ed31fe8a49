import { once } from "node:events";
import { join } from "node:path";
import { execa } from "execa";
import { vi } from "vitest";
import { tempFolder, writeFiles } from "../support/folders.ts";

/** A D-Bus session of its own. It starts no service by itself, so it has no keychain. */
export async function startBus(onFinished) {
  const folder = tempFolder();
  const address = `unix:path=${join(folder, "bus")}`;
  const policy = '<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>';
  writeFiles(folder, {
    "bus.conf": `<busconfig><type>session</type><listen>${address}</listen><policy context="default">${policy}</policy></busconfig>`,
  });
  const env = { PATH: process.env.PATH, HOME: folder, XDG_RUNTIME_DIR: folder, DBUS_SESSION_BUS_ADDRESS: address };
  const run = execa({ env, extendEnv: false, reject: false, killSignal: "SIGKILL" });
  const bus = run`dbus-daemon --nofork --print-address --config-file=${join(folder, "bus.conf")}`;
  onFinished(() => void bus.kill());
  await once(bus.stdout, "data");
  return { run, env: { DBUS_SESSION_BUS_ADDRESS: address, HIVE_MCP_SECRETS: "" } };
}

/** An unlocked gnome-keyring on such a bus. */
export async function startKeyring(onFinished) {
  const { run, env } = await startBus(onFinished);
  const service = ["--session", "--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets"];
  const call = (method, argument) => run`dbus-send ${service} org.freedesktop.Secret.Service.${method} ${argument}`;
  let daemon;
  async function unlock() {
    daemon?.kill();
    await daemon;
    daemon = run({ input: "password" })`gnome-keyring-daemon --foreground --unlock --components=secrets`;
    await vi.waitUntil(async () => (await call("ReadAlias", "string:default")).stdout.includes("login"), 30_000);
  }
  onFinished(() => void daemon.kill());
  await unlock();
  return {
    env,
    unlock,
    lock: () => call("Lock", "array:objpath:/org/freedesktop/secrets/collection/login"),
    freeze: () => daemon.kill("SIGSTOP"),
    clear: () => run`secret-tool clear service hive-mcp`,
    /** Every secret of ours, as another program reads it. */
    async secrets() {
      const { stdout } = await run`secret-tool search --all service hive-mcp`;
      return [...stdout.matchAll(/^secret = (.*)$/gm)].map(([, secret]) => secret).sort();
    },
  };
}
