import type { ClientId } from "../../clients/clients.ts";
import { usageError } from "../../findings/finding.ts";
import { commandLine } from "../../launch/shell.ts";
import { removeFromClients } from "../../local/clients/entries.ts";
import { clientRecords } from "../../local/clients/records.ts";
import { describeChange } from "../../local/clients/report.ts";
import { requireIn } from "../../local/servers/find.ts";
import { removeServers } from "../../local/servers/remove.ts";
import { readStore } from "../../local/servers/store.ts";
import { type Outcome, withFindings } from "../outcome.ts";

interface Options {
  client?: ClientId;
  scope?: "user" | "project";
}

export async function run(names: string[], { client, scope }: Options): Promise<Outcome> {
  if (scope && !client) throw usageError("--scope needs --client", "Name the client too.");
  const target = client && client !== "hive" ? { client, scope } : undefined;
  const installed = readStore();
  // Hive may have removed a server that is still in a client's config.
  const known = names.filter((name) => installed.has(name) || (!target && clientRecords(name).length === 0));
  requireIn(installed, known);

  const edits = [];
  for (const name of new Set(names)) edits.push(await removeFromClients(name, target ?? {}));
  const changes = edits.flatMap((edit) => edit.changes);
  const findings = edits.flatMap((edit) => edit.findings);
  if (!target) await removeServers(known);

  const lines = target
    ? known.map((name) => `${name} stays installed. To remove it altogether: ${commandLine("remove", name)}`)
    : known.map((name) => `Removed ${name}.`);
  const untouched = target && changes.length === 0 ? [`Nothing was changed in the config of ${target.client}.`] : [];
  return withFindings(findings, { removed: target ? [] : known, clients: changes }, () =>
    [...changes.map(describeChange), ...untouched, ...lines].join("\n"),
  );
}
