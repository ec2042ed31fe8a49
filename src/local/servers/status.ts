import { osOf } from "../../clients/paths.ts";
import { isMalware } from "../../ecosystems/facts.ts";
import { error, type Finding, warning } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import type { Advisory } from "../../formats/types.ts";
import { refusalBlock } from "../../launch/hive-launcher.ts";
import { commandLine } from "../../launch/shell.ts";
import type { LocalManifest } from "../state/installed.ts";
import type { InstalledServer, RegistryServer } from "./servers.ts";

const replacementOr = ({ deprecated_by }: LocalManifest, otherwise: string): string =>
  deprecated_by ? commandLine("install", deprecated_by) : otherwise;

/** What the registry says against an entry as a whole, whichever release of it is installed. */
export function entryStatusFindings(entry: LocalManifest, isInstalled: boolean): Finding[] {
  const { name, withdrawn, deprecated, deprecated_by } = entry;
  const search = commandLine("search", name);
  if (withdrawn) {
    const fix = isInstalled ? commandLine("remove", name) : replacementOr(entry, search);
    return [error("SERVER_WITHDRAWN", { what: `${quoted(name)} was withdrawn`, why: withdrawn, fix })];
  }
  if (!deprecated) return [];
  const why = deprecated_by ? `${quoted(deprecated_by)} replaces it.` : "It is no longer maintained.";
  return [
    warning("SERVER_DEPRECATED", { what: `${quoted(name)} is deprecated`, why, fix: replacementOr(entry, search) }),
  ];
}

/** The same for an installed server, which may be withdrawn though its index no longer says so. */
export const serverStatusFindings = ({ name, latest, manifest, withdrawn }: RegistryServer): Finding[] =>
  entryStatusFindings({ ...(latest ?? manifest), name, withdrawn }, true);

/** What Hive and the clients start in place of a withdrawn server. It says why, and exits. */
export const withdrawnLaunch = ({ name, withdrawn }: InstalledServer) =>
  refusalBlock(`${name} was withdrawn from the registry: ${withdrawn}`);

export function systemFindings({ name, supported_os }: LocalManifest): Finding[] {
  const system = osOf(process.platform);
  if (!supported_os || supported_os.includes(system)) return [];
  return [
    error("MCP_INSTALL_FAILED", {
      what: `${quoted(name)} does not run on ${system}`,
      why: `It supports ${listed(supported_os)}.`,
      fix: commandLine("search", name),
    }),
  ];
}

export const advisoryFindings = (name: string, advisories: Advisory[], isInstalled: boolean): Finding[] =>
  advisories.map((advisory) => {
    const { id, package: affected, version, summary } = advisory;
    const mustNotRun = isMalware(advisory);
    return (mustNotRun ? error : warning)("SERVER_ADVISORY", {
      what: `${quoted(name)} runs ${affected} ${version}, which ${mustNotRun ? "is malware" : "has an advisory"}: ${id}`,
      why: summary ?? "It is reported in the OSV database.",
      fix: mustNotRun
        ? commandLine(isInstalled ? "remove" : "search", name)
        : `${commandLine("update", name)}, once the registry has a fixed release`,
    });
  });

export const unlisted = (name: string): Finding =>
  warning("SERVER_UNLISTED", {
    what: `${quoted(name)} is no longer in its index`,
    why: "It keeps running, but gets no updates or advisories.",
    fix: `If you no longer need it: ${commandLine("remove", name)}`,
  });
