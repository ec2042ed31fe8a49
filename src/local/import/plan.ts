import type { FoundServer } from "../../clients/read.ts";
import { type Recognized, recognizerFor } from "../../clients/recognize.ts";
import { asWarning, error, type Finding, FindingError, findingsOf, hasErrors } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { Transport } from "../../formats/types.ts";
import { withdrawalOf } from "../../launch/withdrawal.ts";
import { type LoadedIndex, loadIndex } from "../index/source.ts";
import { policyRefusal } from "../policy.ts";
import { customServerFindings } from "../servers/custom-server.ts";
import { runsHub } from "../servers/runs-hub.ts";
import type { LocalManifest } from "../state/installed.ts";
import { importedManifest } from "./launch.ts";
import { defaultFindings, entryFindings, folderFindings, keyFindings, notPinned } from "./notices.ts";
import { type Pin, pinFor } from "./pin.ts";

/** `present`: a server of that name was there, and is kept. `hub`: it is our own hub, which would serve itself. */
type Status = "imported" | "present" | "invalid" | "refused" | "failed" | "disabled" | "hub";

/** One server on its way in. Each step gives a new one. */
export interface ImportedServer {
  name: string;
  transport: Transport;
  /** `imported` until a step finds otherwise. */
  status: Status;
  found: FoundServer;
  /** Its launch as the user wrote it. */
  manifest: LocalManifest;
  recognized: Recognized;
  /** Left out, the launch is copied. */
  pin?: Pin;
  /** The version of its package, once that is installed. */
  version?: string;
  /** For `present`: whether the server that was there does the same. */
  isSame?: boolean;
  findings: Finding[];
}

export interface ImportChoices {
  /** The folder whose `mcp_registry.json` gets the servers. Left out, they are the whole machine's. */
  project?: string;
  /** Copies each launch, and pins nothing. */
  asIs?: boolean;
  index?: string;
}

export interface ImportPlan extends Pick<ImportChoices, "project"> {
  servers: ImportedServer[];
  index?: LoadedIndex;
  findings: Finding[];
}

export const isPending = ({ status }: ImportedServer): boolean => status === "imported";

export const withStatus = (server: ImportedServer, status: Status, findings: Finding[] = []): ImportedServer => ({
  ...server,
  status,
  findings,
});

/** The server with its launch copied, if the machine's policy allows a server that no index lists. */
export function asCopy(server: ImportedServer, findings: Finding[] = []): ImportedServer {
  const refusal = policyRefusal({ label: quoted(server.name) });
  const copy = {
    ...server,
    pin: undefined,
    findings: [...keyFindings(server.found), ...folderFindings(server.manifest), ...findings],
  };
  return refusal ? withStatus(copy, "refused", [...findings, refusal]) : copy;
}

function readServer(found: FoundServer, recognize: ReturnType<typeof recognizerFor>): ImportedServer {
  const { name, transport } = found.manifest;
  const described = (manifest: LocalManifest): ImportedServer => ({
    ...{ name, transport: transport.default, found, manifest },
    ...{ status: "imported", recognized: recognize(manifest), findings: [] },
  });
  if (runsHub(found.manifest)) return withStatus(described(found.manifest), "hub");
  try {
    const server = described(importedManifest(found));
    const faults = customServerFindings({ manifest: server.manifest, settings: { env: {}, headers: {} } });
    return hasErrors(faults) ? withStatus(server, "invalid", faults) : server;
  } catch (cause) {
    return withStatus(described(found.manifest), "refused", findingsOf(cause));
  }
}

function withPin(server: ImportedServer, isForProject: boolean): ImportedServer {
  const { name, found, recognized } = server;
  const withdrawal = recognized.entry && withdrawalOf(recognized.entry);
  if (withdrawal) {
    const why = `It is listed as ${quoted(recognized.entry?.name)}, which was withdrawn: ${withdrawal}`;
    const refusal = error("IMPORT_REFUSED", {
      what: `${quoted(name)} was not imported`,
      why,
      fix: "Take it out of your config.",
    });
    return withStatus(server, "refused", [refusal]);
  }
  const pin = pinFor(found, recognized, isForProject);
  if (!pin || "misfit" in pin) return asCopy(server, pin ? [notPinned(name, recognized, pin.misfit)] : []);
  if (!pin.entry && !found.enabled) return asCopy(server);
  const refusal = !pin.entry && policyRefusal({ label: quoted(name) });
  if (refusal) return withStatus(server, "refused", [refusal]);
  const findings = [...entryFindings(name, pin, recognized), ...keyFindings(found), ...defaultFindings(found)];
  return { ...server, pin, findings };
}

/** With no index, the servers can still be copied. */
async function indexOrWarning(address: string | undefined): Promise<Pick<ImportPlan, "index" | "findings">> {
  try {
    const index = await loadIndex({ index: address });
    index.read();
    return { index, findings: index.findings };
  } catch (cause) {
    if (address !== undefined || !(cause instanceof FindingError)) throw cause;
    return { findings: cause.findings.map(asWarning) };
  }
}

/** Decides what becomes of each server. It reads the index, and changes nothing else. */
export async function planServers(found: FoundServer[], choices: ImportChoices): Promise<ImportPlan> {
  const { project, asIs } = choices;
  const describe = recognizerFor([]);
  const mayBeListed = found.map(({ manifest }) => describe(manifest)).some((one) => one.package || one.url);
  const { index, findings } =
    !asIs && mayBeListed ? await indexOrWarning(choices.index) : { index: undefined, findings: [] };
  const recognize = recognizerFor(Object.values(index?.read().servers ?? {}));
  const servers = found
    .map((one) => readServer(one, recognize))
    .map((server) => (!isPending(server) ? server : index ? withPin(server, project !== undefined) : asCopy(server)));
  return { project, index, servers, findings };
}

/** Tools keep the names that their entry gives them, unless an earlier server of this config has the same entry. */
export function prefixOf(server: ImportedServer, all: ImportedServer[]): string | undefined {
  const entry = server.pin?.entry;
  if (!entry || entry.name === server.name) return undefined;
  const twins = all.filter(({ pin }) => pin?.entry === entry);
  const keepsNames = twins[0]?.name === server.name && !twins.some(({ name }) => name === entry.name);
  return keepsNames ? (entry.hive?.tool_namespace ?? "") : prefixFromName(server.name);
}

export const prefixFromName = (name: string): string => name.replace(/[^\w-]+/g, "_").slice(0, 32);

export const rulesOf = ({ found: { allow, deny } }: ImportedServer) =>
  allow || deny ? { ...(allow && { allow }), ...(deny && { deny }) } : undefined;
