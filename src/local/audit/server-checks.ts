// What can be wrong with one server.

import { clientLabel } from "../../clients/clients.ts";
import { isMalware, type PackageFacts } from "../../ecosystems/facts.ts";
import { error, type Finding, warning } from "../../findings/finding.ts";
import { listed, oneLine, quoted, truncate } from "../../findings/text.ts";
import { shownPath } from "../../formats/files.node.ts";
import { pathText } from "../../formats/json-value.ts";
import type { Advisory } from "../../formats/types.ts";
import { commandLine } from "../../launch/shell.ts";
import type { ConfigFile } from "./configs.ts";
import { moveCommand, removeCommand } from "./fixes.ts";
import type { Lookalike } from "./lookalikes.ts";
import type { AuditedServer } from "./server.ts";

/** A finding, with the servers that it is about and a word or two for their rows in the table. */
export interface Problem {
  label: string;
  servers: AuditedServer[];
  finding: Finding;
}

const problem = (label: string, server: AuditedServer, finding: Finding): Problem => ({
  label,
  servers: [server],
  finding: { ...finding, file: shownPath(server.file), at: server.found.path },
});

const subjectOf = ({ name, client }: AuditedServer): string => `${quoted(name)} in ${clientLabel(client)}`;

export function retirementProblems(server: AuditedServer, release: PackageFacts | undefined): Problem[] {
  const { withdrawn, deprecated, deprecated_by, name = server.name } = server.entry ?? {};
  const subject = subjectOf(server);
  if (withdrawn) {
    const what = `${subject} was withdrawn from the registry`;
    return [
      problem("withdrawn", server, error("SERVER_WITHDRAWN", { what, why: withdrawn, fix: removeCommand(server) })),
    ];
  }
  const makersReason = release?.deprecated ?? release?.yanked;
  if (!deprecated && !deprecated_by && makersReason === undefined) return [];
  const reason = makersReason
    ? `Its maker says: ${truncate(oneLine(makersReason), 300)}`
    : "It is no longer maintained.";
  const finding = warning("SERVER_DEPRECATED", {
    what: `${subject} is deprecated`,
    why: deprecated_by
      ? `It is listed as ${quoted(name)}, and the entry ${quoted(deprecated_by)} replaces that.`
      : reason,
    fix: deprecated_by ? installCommand(deprecated_by, server) : `Find another: ${commandLine("search", name)}`,
  });
  return [problem("deprecated", server, finding)];
}

/** Takes the server out, and puts a listed one in the same config. */
function installCommand(entry: string, server: AuditedServer): string {
  const { client, project, isMain } = server;
  const isElsewhere = !isMain || client === "hive" || (project !== undefined && project !== process.cwd());
  const place = isElsewhere ? [] : ["--client", client, ...(project ? ["--scope", "project"] : [])];
  return `${removeCommand(server)} && ${commandLine("install", entry, ...place)}`;
}

/** The index's reports are about its own release, so they do not hold for a config that asks for another. */
function listedAdvisories({ entry, package: spec, pinned }: AuditedServer): Advisory[] {
  const isOther = pinned !== "no" && entry?.package && spec?.version?.replace(/\+.*/, "") !== entry.package.version;
  const isAboutSpec = (advisory: Advisory) => advisory.package === spec?.name && advisory.version === spec.version;
  return (entry?.advisories ?? []).filter((advisory) => !isOther || isAboutSpec(advisory));
}

export function advisoryProblems(server: AuditedServer, fromOsv: Advisory[] = []): Problem[] {
  const advisories = [...new Map([...fromOsv, ...listedAdvisories(server)].map((one) => [one.id, one])).values()];
  const malware = advisories.find(isMalware);
  if (malware) {
    const { id, package: name, version } = malware;
    const release = version
      ? `${name} ${version}, which is malware`
      : `any release of ${name}, and one or more are malware`;
    const finding = error("SERVER_ADVISORY", {
      what: `${subjectOf(server)} runs ${release}: ${id}`,
      why: "If it has run, replace every secret that it could read.",
      fix: removeCommand(server),
    });
    return [problem("malware", server, finding)];
  }
  if (advisories.length === 0) return [];
  const finding = warning("SERVER_ADVISORY", {
    what: `${subjectOf(server)} has known vulnerabilities: ${listed(advisories.map(({ id }) => id))}`,
    why: advisories[0]?.summary ?? "They are reported in the OSV database.",
    fix: `Once it has a fixed release, move to that: ${moveCommand(server)}`,
  });
  return [problem("vulnerable", server, finding)];
}

export function lookalikeProblems(server: AuditedServer, lookalike: Lookalike | undefined): Problem[] {
  if (!lookalike) return [];
  const { name, entry } = lookalike;
  const finding = warning("AUDIT_LOOKALIKE", {
    what: `${subjectOf(server)} (${server.runs}) is not listed, and looks like ${name}, which ${quoted(entry.name)} uses`,
    why: "It may be a typo, or a stranger's copy.",
    fix: `If you meant the listed one: ${installCommand(entry.name, server)}`,
  });
  return [problem("look-alike", server, finding)];
}

export function secretProblems(server: AuditedServer, isTracked: (config: ConfigFile) => boolean): Problem[] {
  if (server.secrets.length === 0) return [];
  const places = listed([...new Set(server.secrets.map(({ at }) => pathText(at)))]);
  const what = `${subjectOf(server)} has a secret in plain text, in ${places}`;
  if (!isTracked(server)) {
    const why = "The file is not in git, but any program that you run can read it.";
    return [problem("secret", server, warning("AUDIT_PLAIN_SECRET", { what, why, fix: moveCommand(server) }))];
  }
  const finding = error("AUDIT_PLAIN_SECRET", {
    what: `${what}, and git tracks the file`,
    why: "If it was ever committed, it stays in the history, so revoke it and make a new one.",
    fix: moveCommand(server),
  });
  return [problem("secret in git", server, finding)];
}
