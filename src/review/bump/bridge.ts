import { existsSync } from "node:fs";
import { join } from "node:path";
import { isMalware } from "../../ecosystems/facts.ts";
import { installPackage } from "../../ecosystems/install.node.ts";
import { packagesIn } from "../../ecosystems/lock.ts";
import { lookUpPackage } from "../../ecosystems/lookup.node.ts";
import { type PackageCommand, packageCommandOf } from "../../ecosystems/package-command.ts";
import { findingsOf } from "../../findings/finding.ts";
import { readJsonFile } from "../../formats/files.node.ts";
import type { Manifest, PinnedPackage } from "../../formats/types.ts";
import { BRIDGE_NAME, type BridgePin, bridgeCommand } from "../../launch/bridge.ts";
import { probeEntry } from "../../probe/probe.ts";
import type { ProbeOptions } from "../../probe/probe-options.ts";
import { privateFolder, removeFolder } from "../../process/temp-folders.ts";
import { advisoriesIn } from "../gather/observe.ts";
import { newerRelease, nextDate } from "./target.ts";
import type { BumpOutcome } from "./try-pin.ts";

/** Only this project's own repository has it. A private registry gets the pin with hive-mcp. */
export const BRIDGE_PIN_FILE = "src/launch/bridge-pin.json";

export const readBridgePin = (root: string): BridgePin | undefined =>
  existsSync(join(root, BRIDGE_PIN_FILE)) ? readJsonFile(join(root, BRIDGE_PIN_FILE), () => true) : undefined;

export type BridgeOutcome = Pick<BumpOutcome, "state" | "reason"> & { pin?: BridgePin };

/** The sandbox has a network of its own, so the port is free. */
const PORT = 8931;
const TOKEN = "from-the-environment";

/** Serves one tool over HTTP, named after the header that it receives, and then runs its arguments: the bridge. */
const SERVER_BEHIND_BRIDGE = `
const server = require("http").createServer(async (request, response) => {
  if (request.method !== "POST") return response.writeHead(405).end();
  const { id, method, params } = await require("stream/consumers").json(request);
  if (id === undefined) return response.writeHead(202).end();
  const result = method === "initialize"
    ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "trial", version: "1" } }
    : { tools: [{ name: String(request.headers["x-token"]), inputSchema: { type: "object" } }] };
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
const [program, ...args] = process.argv.slice(1);
const env = { ...process.env, TOKEN: "${TOKEN}" };
server.listen(${PORT}, "127.0.0.1", () =>
  require("child_process").spawn(program, args, { stdio: "inherit", env }).on("exit", process.exit));
`;

/** Installs a release, and lists a loopback server through it with the arguments that the index publishes. */
async function tryBridge(pin: BridgePin, options: ProbeOptions): Promise<BridgeOutcome> {
  const refused = (reason = ""): BridgeOutcome => ({ state: "refused", reason: `${pin.version}: ${reason}` });
  const remote = {
    transport: "http",
    url: `http://127.0.0.1:${PORT}/mcp`,
    headers: { "X-Token": `$\{TOKEN}` },
  } as const;
  const command = packageCommandOf(bridgeCommand(remote, false)) as PackageCommand;
  const folder = privateFolder();
  try {
    const { program = "", lock } = await installPackage({ command, pin, folder, sandbox: true });
    const advisories = await advisoriesIn(packagesIn(lock));
    if (!advisories) return { state: "unchecked", reason: `${pin.version}: its advisories could not be looked up.` };
    const malware = advisories.find(isMalware);
    if (malware) return refused(`OSV reports ${malware.package} as malware`);

    const manifest = {
      name: BRIDGE_NAME,
      transport: { supported: ["stdio"], default: "stdio" },
      stdio: { command: "node", args: ["-e", SERVER_BEHIND_BRIDGE, join(folder, program), ...command.serverArgs] },
      tools: [{ name: TOKEN, description: "" }],
    } as Manifest;
    const { health } = await probeEntry({ manifest }, { now: options.now, own: { folder, sandbox: true } });
    if (health.state !== "passing") return refused(health.reason);
    return { state: "bumped", reason: `${pin.version} carried a tool list and a header over HTTP.`, pin };
  } catch (cause) {
    return refused(findingsOf(cause)[0]?.what);
  } finally {
    removeFolder(folder);
  }
}

/** Looks for a newer release of the bridge by the rules for an entry's package, and tries it in the sandbox. */
export async function findBridgeBump(current: BridgePin, options: ProbeOptions): Promise<BridgeOutcome> {
  const pin: PinnedPackage = { ecosystem: "npm", name: BRIDGE_NAME, digest: "", ...current };
  const lookup = await lookUpPackage({ ecosystem: "npm", name: BRIDGE_NAME }, options);
  if (lookup.status !== "found") return { state: "unchecked", reason: lookup.reason };
  const version = newerRelease(pin, lookup.package, false, options.now);
  if (!version) return { state: "current", reason: "No newer release is three days old." };
  return tryBridge({ version, resolved_at: nextDate(pin, false, options.now) }, options);
}
