import { chmodSync } from "node:fs";
import { CONFIG_CLIENTS, type ConfigClientId } from "../../clients/clients.ts";
import { editConfig, entryIn } from "../../clients/edit.ts";
import { entryAdvice } from "../../clients/notes.ts";
import { fieldsOf, keepingAdditions } from "../../clients/own-fields.ts";
import { osOf } from "../../clients/paths.ts";
import type { Delivery } from "../../clients/server-config.ts";
import { error, type Finding, FindingError, findingsOf, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { writeTextFile } from "../../formats/files.node.ts";
import { getOwnProperty, isObject } from "../../formats/json-value.ts";
import { isSecret } from "../../launch/credentials.ts";
import { withoutSecrets } from "../servers/secrets.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { withLock } from "../state/lock.ts";
import { clientFile, readClientFile, type Scope } from "./files.ts";
import { withValuesOf } from "./project-values.ts";
import { type ClientPlace, type ClientRecord, clientRecords, clientRecordsOf, setClientRecord } from "./records.ts";
import { configFor, holdsSecret } from "./values.ts";

export interface ClientChoice {
  client: ConfigClientId;
  scope?: Scope;
}

/** What was done to a client's config. It holds no credential's value. */
export interface ClientChange extends ClientPlace {
  server: string;
  action: "added" | "updated" | "unchanged" | "removed";
  credentials: { variable: string; secret: boolean; delivery: Delivery }[];
  notes: string[];
}

export interface ClientChanges {
  changes: ClientChange[];
  findings: Finding[];
}

const placeOf = ({ client, scope = "user" }: ClientChoice): ClientPlace => ({
  client,
  scope,
  file: clientFile(client, scope),
});

/** Works out the file's new text, and writes nothing. Throws a `FindingError` when the entry cannot be written. */
export function planEntry(server: InstalledServer, place: ClientPlace) {
  const { name } = server;
  const source = readClientFile(place.client, place.file);
  const existing = entryIn(source, name);
  const record = clientRecords(name).find(({ file }) => file === place.file);
  const usersFields = Object.keys(isObject(existing) ? existing : {}).filter(
    (field) => !getOwnProperty(record?.fields, field),
  );
  const config = configFor(withValuesOf(record, server), place, usersFields);
  const text = editConfig(source, name, keepingAdditions(config.entry, existing, record?.fields ?? {}), config.inputs);
  const isSame = text === source.text;
  if (existing !== undefined && !record && !isSame) {
    throw new FindingError(
      error("CLIENT_ENTRY_CONFLICT", {
        file: place.file,
        what: `${CONFIG_CLIENTS[place.client].label} already has another server named ${quoted(name)}`,
        why: "hive-mcp did not write it, so it is left as it is.",
        fix: "Rename or remove that entry, then run the command again.",
      }),
    );
  }
  const action: ClientChange["action"] = isSame ? "unchanged" : existing === undefined ? "added" : "updated";
  return { config, text, action, own: record?.own };
}

/** Throws what `addToClient` would, and writes nothing. */
export const planClientEntry = (server: InstalledServer, choice: ClientChoice): void =>
  void planEntry(server, placeOf(choice));

function writeEntry(server: InstalledServer, { client, scope, file }: ClientPlace): ClientChange {
  const place = { client, scope, file };
  const { config, text, action, own } = planEntry(server, place);
  const mode = scope === "user" && holdsSecret(server, config) ? 0o600 : undefined;
  // The record comes first: a kill in between must not leave an entry that we take for someone else's.
  const record = { ...place, server: server.name, fields: fieldsOf(config.entry), own };
  setClientRecord(server.name, file, record);
  if (action !== "unchanged") writeTextFile(file, text, mode ? { mode } : {});
  else if (mode) chmodSync(file, mode);
  if (server.withdrawn) setClientRecord(server.name, file, { ...record, stopped: true });
  const credentials = config.credentials
    .filter(({ delivery }) => delivery !== "left_out")
    .map(({ credential, delivery }) => ({ variable: credential.env_var, secret: isSecret(credential), delivery }));
  const notes = withoutSecrets(server, entryAdvice(config, CONFIG_CLIENTS[client].label, osOf(process.platform)));
  const startsHub = JSON.stringify(config.entry).includes(JSON.stringify(server.folder));
  if (server.manifest.permissions && server.manifest[server.transport]?.command && !startsHub && !server.withdrawn)
    notes.push(`There it is not confined, since ${CONFIG_CLIENTS[client].label} starts it itself.`);
  return { ...place, server: server.name, action, credentials, notes };
}

function removeEntry({ server, client, scope, file }: ClientRecord): ClientChange {
  const source = readClientFile(client, file);
  const text = editConfig(source, server);
  if (text !== source.text) writeTextFile(file, text);
  setClientRecord(server, file);
  return { client, scope, file, server, action: "removed", credentials: [], notes: [] };
}

/** One file that cannot be changed does not keep the others from being changed. */
function changeEach(
  records: ClientRecord[],
  change: (record: ClientRecord) => ClientChange | undefined,
): ClientChanges {
  const done: ClientChanges = { changes: [], findings: [] };
  for (const record of records) {
    try {
      const changed = change(record);
      if (changed) done.changes.push(changed);
    } catch (cause) {
      done.findings.push(...findingsOf(cause));
    }
  }
  return done;
}

/** Writes an installed server into a client's config, and remembers that it is there. */
export const addToClient = (server: InstalledServer, choice: ClientChoice): Promise<ClientChange> =>
  withLock(() => writeEntry(server, placeOf(choice)));

export const isStillThere = ({ client, file, server }: ClientRecord): boolean =>
  entryIn(readClientFile(client, file), server) !== undefined;

/** Brings the server's entries up to date. One that the user has deleted is not written again. */
export const refreshClients = (server: InstalledServer): Promise<ClientChanges> =>
  withLock(() =>
    changeEach(clientRecordsOf(server), (record) => (isStillThere(record) ? writeEntry(server, record) : undefined)),
  );

/** Takes out the entries that we wrote: all of them, one client's here and for the user, or the one in a scope. `force` also takes the user's own. */
export function removeFromClients(
  name: string,
  { client, scope, force }: Partial<ClientChoice> & { force?: boolean } = {},
): Promise<ClientChanges> {
  const isChosen = (record: ClientRecord) =>
    (!scope || record.scope === scope) &&
    (!client ||
      (record.client === client && (record.scope === "user" || record.file === clientFile(client, "project"))));
  return withLock(() => {
    const records = clientRecords(name).filter(isChosen);
    if (records.length > 0 || !client) return changeEach(records, removeEntry);
    const unrecorded = { ...placeOf({ client, scope }), server: name, fields: {} };
    if (force && isStillThere(unrecorded)) return changeEach([unrecorded], removeEntry);
    const finding = warning("CLIENT_ENTRY_MISSING", {
      what: `hive-mcp has no entry for ${quoted(name)} in the config of ${CONFIG_CLIENTS[client].label}`,
      why: "It removes only what it wrote, so nothing was changed.",
      fix: `If you added one yourself, take it out of ${clientFile(client, scope)}, or add --force.`,
    });
    return { changes: [], findings: [finding] };
  });
}
