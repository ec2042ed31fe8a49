import { dirname, resolve } from "node:path";
import { type Finding, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { Transport } from "../../formats/types.ts";
import type { Block } from "../../launch/blocks.ts";
import { commandLine } from "../../launch/shell.ts";
import { policyRefusal } from "../policy.ts";
import type { LocalManifest } from "../state/installed.ts";
import { appendLog } from "../state/log.ts";
import { addCustomServer, customServerFindings, type ServerDefinition, startingIn } from "./custom-server.ts";
import { runsHub } from "./runs-hub.ts";
import type { InstalledServer } from "./servers.ts";
import { unsetCredentials } from "./settings.ts";
import { changeStore, readStore, type ServerStore } from "./store.ts";

interface Imported {
  name: string;
  transport: Transport;
  status: "imported" | "present" | "invalid" | "refused" | "hub";
}

/** Plain values become overrides, which `config` can change and no output shows. */
function toDefinition(read: { manifest: LocalManifest; enabled: boolean }, file: string): ServerDefinition {
  const manifest = startingIn(dirname(resolve(file)), read.manifest);
  const transport = manifest.transport.default;
  const { env = {}, headers = {}, ...block } = manifest[transport] ?? {};
  const hasPlaceholder = (value: string) => manifest.credentials?.some(({ env_var }) => value.includes(`{${env_var}}`));
  const part = (values: Record<string, string>, templates: boolean) =>
    Object.fromEntries(Object.entries(values).filter(([, value]) => Boolean(hasPlaceholder(value)) === templates));
  const kept = transport === "stdio" ? { env: part(env, true) } : { headers: part(headers, true) };
  return {
    manifest: { ...manifest, [transport]: { ...block, ...kept } },
    settings: { env: part(env, false), headers: part(headers, false) },
    enabled: read.enabled,
  };
}

function isSameLaunch({ manifest, transport }: InstalledServer, other: LocalManifest): boolean {
  const target = ({ command, args = [], cwd, url, socket_path }: Block = {}) =>
    JSON.stringify([command, args, cwd, url, socket_path]);
  return transport === other.transport.default && target(manifest[transport]) === target(other[transport]);
}

const keptInstalled = (name: string): Finding =>
  warning("MCP_INSTALL_FAILED", {
    what: `${quoted(name)} was not imported`,
    why: "Another server of that name is installed, and it is kept.",
    fix: `To replace it, first run: ${commandLine("remove", name)}`,
  });

/** Adds the servers that a config names, in one write. It replaces none, and connects to none. */
export async function importServers(
  read: { manifest: LocalManifest; enabled: boolean }[],
  file: string,
  { dryRun }: { dryRun?: boolean },
): Promise<{ servers: Imported[]; findings: Finding[] }> {
  const findings: Finding[] = [];
  function put(store: ServerStore, definition: ServerDefinition): Imported["status"] {
    const { name } = definition.manifest;
    if (runsHub(definition.manifest)) return "hub";
    const refusal = policyRefusal({ label: quoted(name) });
    if (refusal) {
      findings.push(refusal);
      return "refused";
    }
    const faults = customServerFindings(definition);
    findings.push(...faults);
    if (faults.length > 0) return "invalid";
    const present = store.get(name);
    if (present && !isSameLaunch(present, definition.manifest)) findings.push(keptInstalled(name));
    if (present) return "present";
    if (!dryRun) findings.push(...unsetCredentials(addCustomServer(store, definition, "hive-mcp import")));
    return "imported";
  }
  const putAll = (store: ServerStore): Imported[] =>
    read.map((server) => {
      const { name, transport } = server.manifest;
      return { name, transport: transport.default, status: put(store, toDefinition(server, file)) };
    });

  if (dryRun) return { servers: putAll(readStore()), findings };
  const servers = await changeStore(putAll);
  for (const { name, status } of servers) if (status === "imported") appendLog({ event: "import", server: name, file });
  return { servers, findings };
}
