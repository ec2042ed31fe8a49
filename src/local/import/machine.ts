import pLimit from "p-limit";
import { asWarning, type Finding, findingsOf, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { isRequired } from "../../launch/credentials.ts";
import { commandLine } from "../../launch/shell.ts";
import { choicesForImport } from "../confine/settings.ts";
import type { StoredIndex } from "../index/cache.ts";
import type { Dialogue } from "../install/dialogue.ts";
import { type InstallJob, plannedServer, putInPlace } from "../install/install.ts";
import { STARTS_AT_ONCE } from "../running/health.ts";
import { addCustomServer, type ServerDefinition } from "../servers/custom-server.ts";
import { unsetCredentials, unsetReferenceFindings } from "../servers/settings.ts";
import { entryStatusFindings } from "../servers/status.ts";
import { changeStore, readStore } from "../servers/store.ts";
import { appendLog } from "../state/log.ts";
import { targetOfPackage } from "../unlisted/target.ts";
import type { Pin } from "./pin.ts";
import { asCopy, type ImportedServer, type ImportPlan, isPending, prefixOf, rulesOf, withStatus } from "./plan.ts";
import { isSameServer } from "./same-server.ts";

/** Plain values become overrides, which `config` can change and no output shows. */
function definitionOf(server: ImportedServer): ServerDefinition {
  const { manifest, transport, found } = server;
  const { env = {}, headers = {}, ...block } = manifest[transport] ?? {};
  const hasPlaceholder = (value: string) => manifest.credentials?.some(({ env_var }) => value.includes(`{${env_var}}`));
  const part = (values: Record<string, string>, templates: boolean) =>
    Object.fromEntries(Object.entries(values).filter(([, value]) => Boolean(hasPlaceholder(value)) === templates));
  const kept = transport === "stdio" ? { env: part(env, true) } : { headers: part(headers, true) };
  return {
    manifest: { ...manifest, [transport]: { ...block, ...kept } },
    settings: { env: part(env, false), headers: part(headers, false) },
    enabled: found.enabled,
    rules: rulesOf(server),
  };
}

async function installJob(server: ImportedServer, pin: Pin, plan: ImportPlan): Promise<InstallJob> {
  const { name, found } = server;
  const listed = plan.index as StoredIndex;
  const { index, entry } = pin.entry
    ? { index: listed, entry: pin.entry }
    : await targetOfPackage(listed, pin.spec, { as: name }, { say() {} });
  // These two clients give a server no variable that its entry does not name.
  const inherits = found.origin.client !== "claude-desktop" && found.origin.client !== "codex";
  const allowedEnv = (entry.credentials ?? [])
    .filter((one) => inherits || isRequired(one))
    .map(({ env_var }) => env_var);
  const args = pin.args.length > 0 ? pin.args : undefined;
  return {
    ...{ name, index, release: entry, transport: pin.transport, pinned: false },
    settings: { env: pin.env, headers: pin.headers },
    instance: {
      args,
      allowedEnv,
      confinement: choicesForImport(entry, pin.env, pin.args),
      enabled: found.enabled,
      rules: rulesOf(server),
      prefix: prefixOf(server, plan.servers),
    },
    retry: ["import"],
  };
}

/** The user runs this package already, so neither a sensitive entry nor an unanswered malware look-up needs a new consent. */
export const IMPORT_CONSENT = { yes: true, acceptSensitive: true, skipMalwareCheck: true };

async function install(server: ImportedServer, pin: Pin, plan: ImportPlan, { say }: Dialogue): Promise<ImportedServer> {
  const job = await installJob(server, pin, plan);
  const planned = plannedServer(job);
  const missing = [...unsetReferenceFindings(planned), ...unsetCredentials(planned)].map(asWarning);
  // An unlisted package has no contract until it has started.
  const skipsStart = pin.entry !== undefined && (missing.length > 0 || !planned.enabled);
  const { findings } = await putInPlace({ ...job, skipsStart }, IMPORT_CONSENT, { say });
  const status = entryStatusFindings(job.release, true);
  // The config did not give it those variables either.
  const news = findings.filter(({ code }) => code !== "SERVER_NEEDS_CONSENT");
  return {
    ...server,
    version: job.release.package?.version,
    findings: [...server.findings, ...status, ...missing, ...news],
  };
}

/** After one of these the package must not run at all, pinned or not. */
const isDangerous = ({ code }: Finding): boolean => /MALWARE|WITHDRAWN|HOSTILE|HIDDEN|POLICY/.test(code);

export interface MachineOptions {
  file: string;
  /** Copies the launch of a server whose pinned release cannot be installed. */
  copiesOnFailure?: boolean;
}

function afterFailure(server: ImportedServer, failures: Finding[], { copiesOnFailure }: MachineOptions) {
  if (!copiesOnFailure || failures.some(isDangerous)) return withStatus(server, "failed", failures);
  const copied = warning("IMPORT_NOT_PINNED", {
    what: `${quoted(server.name)} is kept as you wrote it`,
    why: "Its pinned release could not be installed.",
    fix: `Fix that, run \`${commandLine("remove", server.name)}\`, and import it again.`,
  });
  return asCopy(server, [...failures.map(asWarning), copied]);
}

const keptInstalled = (name: string): Finding =>
  warning("MCP_INSTALL_FAILED", {
    what: `${quoted(name)} was not imported`,
    why: "Another server of that name is installed, and it is kept.",
    fix: `To keep both, give this one another name in the config. To replace it, first run: ${commandLine("remove", name)}`,
  });

/** Marks the servers whose name is taken. None is ever replaced. */
export async function markPresent(plan: ImportPlan, file: string): Promise<ImportPlan> {
  const store = readStore();
  const servers = await pLimit(1).map(plan.servers, async (server, position) => {
    if (!isPending(server)) return server;
    const { name } = server;
    const installed = store.get(name);
    if (!installed && plan.servers.findIndex((one) => one.name === name) === position) return server;
    const isSame = installed !== undefined && (await isSameServer(installed, server, definitionOf(server), file));
    return { ...withStatus(server, "present", isSame ? [] : [keptInstalled(name)]), isSame };
  });
  return { ...plan, servers };
}

/** Marks each server that the machine has under another name, which it then takes. One hub needs it only once. */
export async function markTwins(plan: ImportPlan, file: string): Promise<ImportPlan> {
  const installed = readStore()
    .servers()
    .filter(({ enabled }) => enabled);
  const servers = await pLimit(1).map(plan.servers, async (server) => {
    for (const other of isPending(server) ? installed : []) {
      if (other.rules && !rulesOf(server)) continue;
      if (await isSameServer(other, server, definitionOf(server), file))
        return { ...withStatus(server, "present"), name: other.name, isSame: true };
    }
    return server;
  });
  return { ...plan, servers };
}

const isCopy = (server: ImportedServer): boolean => isPending(server) && !server.pin;

/** One write adds them all. If that fails, as with a locked keychain, the pinned servers still count. */
const addCopies = (servers: ImportedServer[]): Promise<ImportedServer[]> =>
  changeStore((store) =>
    servers.map((server) => {
      if (!isCopy(server)) return server;
      if (store.has(server.name)) return withStatus(server, "present", [keptInstalled(server.name)]);
      const added = addCustomServer(store, definitionOf(server), "hive-mcp import");
      return { ...server, findings: [...server.findings, ...unsetCredentials(added)] };
    }),
  ).catch((cause) => {
    if (!servers.some(isCopy)) throw cause;
    const failures = findingsOf(cause);
    return servers.map((server) => (isCopy(server) ? withStatus(server, "failed", failures) : server));
  });

/** Installs the pinned servers side by side, and then adds the copied ones. A copied one is not started. */
export async function importToMachine(plan: ImportPlan, options: MachineOptions, dialogue: Dialogue) {
  const installed = await pLimit(STARTS_AT_ONCE).map(plan.servers, (server) =>
    isPending(server) && server.pin
      ? install(server, server.pin, plan, dialogue).catch((cause) => afterFailure(server, findingsOf(cause), options))
      : server,
  );
  const servers = await addCopies(installed);
  for (const { name } of servers.filter(isPending)) appendLog({ event: "import", server: name, file: options.file });
  return servers;
}
