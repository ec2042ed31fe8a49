import { asWarning, findingsOf } from "../../findings/finding.ts";
import { counted, listed } from "../../findings/text.ts";
import { checkClients } from "../clients/checks.ts";
import { clientRecordsOf } from "../clients/records.ts";
import { storedIndex } from "../index/cache.ts";
import { checkHealth, type HealthCheck } from "../running/health.ts";
import { recordHealth } from "../servers/record.ts";
import { withoutSecrets } from "../servers/secrets.ts";
import { damageOf, type InstalledServer, isUnlisted } from "../servers/servers.ts";
import { serverStatusFindings, unlisted } from "../servers/status.ts";
import { type Check, judged, notChecked, skipped } from "./check.ts";
import { checkConfinement } from "./confinement.ts";
import { checkExamples } from "./examples.ts";
import { checkCredentials, checkRuntime } from "./machine.ts";
import { checkAdvisories, checkDatePin } from "./package.ts";
import { checkPrerequisites } from "./setup.ts";
import { checkHiveRange, checkProtocol } from "./versions.ts";

export interface DiagnosisOptions {
  timeout?: number;
  online?: boolean;
  hiveVersion?: string;
}

const NOT_STARTED = "it was not started";

function checkEntry(server: InstalledServer): Check {
  if (server.kind !== "registry") return judged("your own server", damageOf(server));
  const { name, latest, version, pinned, index } = server;
  const note = `${version}${pinned ? ", pinned" : ""}`;
  const findings = serverStatusFindings(server);
  if (isUnlisted(server)) return judged(`${note}, unlisted`, findings);
  if (!latest && canRead(index)) findings.push(unlisted(name));
  if (latest || findings.length > 0) return judged(note, findings);
  return notChecked(`${note}; its index could not be read, so a withdrawal would not show`);
}

function canRead(address: string): boolean {
  try {
    return storedIndex(address)?.entries([]) !== undefined;
  } catch (cause) {
    // The command has already reported why.
    findingsOf(cause);
    return false;
  }
}

function checkConnection({ transport }: InstalledServer, health: HealthCheck | undefined): Check {
  if (!health) return skipped(NOT_STARTED);
  if (health.signIn) return notChecked("it answers, and signs you in when it is first used");
  return judged(`over ${transport}`, health.failure ? [health.failure] : health.obstacles);
}

function checkTools({ kind }: InstalledServer, { listing, drift }: HealthCheck): Check {
  const note = `${counted(listing?.tools.length ?? 0, "tool")}${kind === "registry" ? ", as recorded" : ""}`;
  const malformed = listing?.findings.map(asWarning) ?? [];
  return judged(note, [...(drift ? [drift] : []), ...malformed]);
}

function checkClientEntries(server: InstalledServer): Check {
  const clients = clientRecordsOf(server).map(({ client }) => client);
  return clients.length > 0 ? judged(listed(clients), checkClients(server)) : skipped("it is in no client's config");
}

/** One check that cannot be made must not hide the others. */
function attempt(check: () => Check): Check {
  try {
    return check();
  } catch (cause) {
    return judged("", findingsOf(cause));
  }
}

/** Every check of one server, by name. It is started only when nothing already stands in its way. */
export async function diagnose(server: InstalledServer, options: DiagnosisOptions): Promise<Record<string, Check>> {
  const entry = checkEntry(server);
  if (server.kind === "damaged") return { entry };
  if (server.policyRefusal) return { policy: judged("", [server.policyRefusal]) };
  const runtime = attempt(() => checkRuntime(server));
  const credentials = checkCredentials(server);
  const obstacle = [entry, runtime, credentials].find(({ status }) => status === "failed");
  if (obstacle) await recordHealth(server, obstacle.note);
  const [health, pin, advisories] = await Promise.all([
    obstacle ? undefined : checkHealth(server, options.timeout),
    checkDatePin(server),
    checkAdvisories(server, options.online),
  ]);
  const listing = health?.listing;
  const unseen = skipped(health ? "it did not list its tools" : NOT_STARTED);
  return withoutSecrets(server, {
    entry,
    runtime,
    prerequisites: checkPrerequisites(server),
    credentials,
    connection: checkConnection(server, health),
    protocol: listing ? checkProtocol(server, listing.protocol_version) : unseen,
    tools: listing ? checkTools(server, health) : unseen,
    examples: listing
      ? await checkExamples(server, options.timeout).catch((cause) => judged("", findingsOf(cause)))
      : unseen,
    sandbox: await checkConfinement(server),
    hive: checkHiveRange(server, options.hiveVersion),
    package: pin,
    advisories,
    clients: attempt(() => checkClientEntries(server)),
  });
}
