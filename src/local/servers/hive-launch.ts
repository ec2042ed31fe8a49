import { existsSync } from "node:fs";
import { join } from "node:path";
import { getOwnProperty } from "../../formats/json-value.ts";
import { programPath } from "../../formats/package-root.node.ts";
import type { IndexEntry, Manifest } from "../../formats/types.ts";
import { unfilledByHive } from "../../launch/blocks.ts";
import { isLauncher } from "../../launch/hive-launcher.ts";
import { placeholdersIn } from "../../launch/placeholders.ts";
import { nativeEntry, publishLaunch } from "../../launch/published.ts";
import { resolveLaunch } from "../../launch/resolve.ts";
import { standalone } from "../../launch/standalone.ts";
import { withdrawalOf } from "../../launch/withdrawal.ts";
import { allowedTools, hasRules } from "../../selection/rules.ts";
import { placeOf } from "../index/order.ts";
import { usableEntry } from "../index/shape.ts";
import { configuredIndex } from "../state/config.ts";
import { hiveHome } from "../state/home.ts";
import { readInstallation, writeInstallation } from "../state/installation.ts";
import type { InstalledEntry, LocalManifest } from "../state/installed.ts";
import { writePrivateJson } from "../state/private-files.ts";
import {
  type InstalledServer,
  type RegistryServer,
  recipientOf,
  usesReferences,
  variablesNotAllowed,
} from "./servers.ts";
import { withdrawnLaunch } from "./status.ts";
import { ruledServer } from "./tool-rules.ts";

type HiveFields = Pick<InstalledEntry, "source" | "manifest" | "transport">;

/** The credentials that Hive cannot pass to the server as variables of their own names. */
export const credentialsInLaunch = ({ manifest, transport }: InstalledServer): string[] =>
  unfilledByHive(manifest[transport] ?? {}).flatMap(placeholdersIn);

/** Hive can neither resolve a reference nor leave a tool out. */
const needsHub = (server: InstalledServer): boolean => usesReferences(server) || hasRules(server.rules);

/** An index that an older hive-mcp built has no launcher, and so leaves out the user's values. */
const takesUsersValues = ({ manifest, release }: RegistryServer): boolean =>
  !manifest.credentials?.length || isLauncher(release.stdio) || !isLauncher(publishLaunch(manifest as Manifest).stdio);

/** Hive asks nothing before it runs a new release, so it gets only one that `update` would install with no consent. */
function isIndexSafeToFollow(server: RegistryServer): boolean {
  const { release, latest, withdrawn } = server;
  if (withdrawn || !latest) return !withdrawn;
  const next = nativeEntry(latest);
  const place = placeOf(latest, release);
  return (
    (place === "same" || place === "newer") &&
    !withdrawalOf(latest) &&
    variablesNotAllowed(server, latest).length === 0 &&
    recipientOf(next, next.transport.default) === recipientOf(server.manifest, server.transport) &&
    (!latest.security_sensitive || Boolean(release.security_sensitive))
  );
}

/** Whether Hive, which runs whatever its cached index says, would run what the user chose. */
function runsFromIndex(server: RegistryServer): boolean {
  const { name, release: published, roles, overrides, manifest, transport } = server;
  return (
    name === published.name &&
    !server.args &&
    !needsHub(server) &&
    isIndexSafeToFollow(server) &&
    !server.pinned &&
    server.autoUpdate &&
    !roles &&
    !published.hive_limitation &&
    transport === manifest.transport.default &&
    (transport === published.transport.default || Boolean(manifest[transport]?.url && !manifest.stdio)) &&
    (transport === published.transport.default || Object.keys(overrides.headers).length === 0) &&
    takesUsersValues(server)
  );
}

/** Starts a hub that serves this server alone. */
export function launchThroughHub({ name, folder }: InstalledServer) {
  // A client's entry is planned before the folder is made.
  if (existsSync(folder)) writePrivateJson(join(folder, "mcp_registry.json"), { include: [name] });
  const args = [programPath("hive-mcp"), "serve", "--agent", folder];
  return { command: process.execPath, args, env: { HIVE_HOME: hiveHome() } };
}

/** A launch with nothing left to fill in. What Hive cannot speak or resolve, it reaches through a hub that serves this server alone. */
function literalLaunch(server: InstalledServer): Pick<LocalManifest, "stdio" | "sse"> {
  const { manifest, transport, values, args = [] } = server;
  if (server.kind === "registry" && server.withdrawn) return { stdio: withdrawnLaunch(server) };
  if (needsHub(server)) return { stdio: launchThroughHub(server) };
  const launch = resolveLaunch(manifest, { transport, values });
  if (launch.transport === "stdio") {
    const env = Object.entries(launch.process.env).filter(([key, value]) => getOwnProperty(values, key) !== value);
    const started = standalone(launch.process);
    return { stdio: { ...started, args: [...started.args, ...args], env: Object.fromEntries(env) } };
  }
  if (launch.transport === "sse" && !launch.process && manifest.auth !== "oauth")
    return { sse: { url: launch.url, headers: launch.headers } };
  return { stdio: launchThroughHub(server) };
}

function storedManifest(server: InstalledServer): LocalManifest {
  const { stdio: _a, http: _b, sse: _c, unix: _d, native: _e, hive_limitation: _f, ...described } = server.manifest;
  const launch = literalLaunch(server);
  const transport = launch.sse ? "sse" : "stdio";
  // Hive counts these towards an agent's `max_tools`.
  if (hasRules(server.rules) && described.tools) {
    const left = new Set(allowedTools(ruledServer(server)).map(({ name }) => name));
    described.tools = described.tools.filter(({ name }) => left.has(name));
  }
  return { ...described, name: server.name, transport: { supported: [transport], default: transport }, ...launch };
}

const storedAs = (source: HiveFields["source"], manifest: LocalManifest | IndexEntry): HiveFields => ({
  source,
  manifest,
  transport: manifest.transport.default,
});

/** Hive fills in no placeholder and starts no listening server, so it needs a launch of its own for those. */
export const needsLiteralLaunch = ({ manifest, transport }: InstalledServer): boolean =>
  Boolean(manifest.credentials?.length || (transport !== "stdio" && manifest[transport]?.command));

/** Writes what the server's entry in `installed.json` has no field for. */
export function saveInstallation(server: InstalledServer): void {
  const { name, manifest, transport, folder } = server;
  if (server.kind === "registry") {
    const { index, release, roles, installed } = server;
    writeInstallation(folder, { index, entry: release, transport, roles, installed });
  } else writeInstallation(folder, { entry: usableEntry(name, manifest), transport });
}

/** The fields by which Hive runs the right thing. Call it under the lock: it writes what they rely on. */
export function fieldsForHive(server: InstalledServer, stored: HiveFields, hivesIndex?: string): Partial<HiveFields> {
  if (server.kind === "damaged") return {};
  if (server.kind === "custom" && !needsHub(server) && !readInstallation(server.folder)) return {};
  if (server.kind === "registry" && server.index === (hivesIndex ?? configuredIndex()) && runsFromIndex(server))
    return stored.source === "registry" ? {} : storedAs("registry", server.release);
  if (!readInstallation(server.folder)) saveInstallation(server);
  return storedAs("local", storedManifest(server));
}
