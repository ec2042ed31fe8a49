import { statSync } from "node:fs";
import { dirname } from "node:path";
import { CONFIG_CLIENTS } from "../../clients/clients.ts";
import { error, type Finding, findingsOf, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { commandLine, shellLine } from "../../launch/shell.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { isStillThere, planEntry } from "./entries.ts";
import { type ClientRecord, clientRecordsOf } from "./records.ts";
import { holdsSecret } from "./values.ts";

/** The command that acts on this entry, from wherever the user stands. */
function commandFor(verb: string, { server, client, scope, file }: ClientRecord): string {
  const command = commandLine(verb, server, "--client", client);
  if (scope === "user") return command;
  const root = CONFIG_CLIENTS[client].projectFile?.includes("/") ? dirname(dirname(file)) : dirname(file);
  return `${root === process.cwd() ? "" : `${shellLine(["cd", root])} && `}${command} --scope project`;
}

function checkRecord(server: InstalledServer, record: ClientRecord): Finding[] {
  const { file } = record;
  const { label } = CONFIG_CLIENTS[record.client];
  const name = quoted(server.name);
  if (!isStillThere(record)) {
    const fix = `${commandFor("install", record)} (or, to forget it: ${commandFor("remove", record)})`;
    return [
      warning("CLIENT_ENTRY_MISSING", {
        file,
        what: `The entry ${name} is gone`,
        why: `${label} does not have the server.`,
        fix,
      }),
    ];
  }
  const { config, action } = planEntry(server, record);
  if (server.withdrawn && action !== "unchanged") {
    const what = `${label} still starts ${name}, which was withdrawn`;
    return [error("CLIENT_ENTRY_STALE", { file, what, why: "It must not be run.", fix: commandFor("remove", record) })];
  }

  const findings: Finding[] = [];
  if (action !== "unchanged") {
    const why = `${label} starts it with another release, other values or other flags than it is installed with.`;
    findings.push(
      warning("CLIENT_ENTRY_STALE", {
        file,
        what: `The entry ${name} is out of date`,
        why,
        fix: commandFor("install", record),
      }),
    );
  }
  if (
    record.scope === "user" &&
    process.platform !== "win32" &&
    holdsSecret(server, config) &&
    statSync(file).mode & 0o077
  ) {
    const fix = shellLine(["chmod", "600", file]);
    findings.push(
      warning("CLIENT_FILE_EXPOSED", {
        file,
        what: "Other users can read this file",
        why: `It holds a secret of ${name}.`,
        fix,
      }),
    );
  }
  for (const { credential, delivery } of config.credentials) {
    const { env_var } = credential;
    if (delivery !== "environment" || process.env[env_var]) continue;
    const why = `${label} takes it from its environment when it starts ${name}.`;
    findings.push(
      warning("CLIENT_VALUE_MISSING", { file, what: `${env_var} is not set here`, why, fix: `export ${env_var}=…` }),
    );
  }
  return findings;
}

/** What is wrong with the entries that this command wrote for a server in clients' configs. */
export const checkClients = (server: InstalledServer): Finding[] =>
  clientRecordsOf(server).flatMap((record) => {
    try {
      return checkRecord(server, record);
    } catch (cause) {
      return findingsOf(cause);
    }
  });
