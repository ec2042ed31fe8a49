// An entry in a project's client config keeps the values that it was given there, whatever another project sets later.
// They are never secret: a secret is not written in a project's file, which takes it from the environment.
import { isSecretVariable } from "../servers/secrets.ts";
import { type InstalledServer, reconfigured } from "../servers/servers.ts";
import { withLock } from "../state/lock.ts";
import { clientFile } from "./files.ts";
import { type ClientRecord, clientRecordsOf, setClientRecord } from "./records.ts";

const valuesWhere = (values: Record<string, string>, test: (name: string) => boolean): Record<string, string> =>
  Object.fromEntries(Object.entries(values).filter(([name]) => test(name)));

const plainValuesOf = (server: InstalledServer) =>
  valuesWhere(server.overrides.env, (name) => !isSecretVariable(server, name));

/** The server as one entry runs it. */
export function withValuesOf(record: ClientRecord | undefined, server: InstalledServer): InstalledServer {
  if (!record?.own) return server;
  const secrets = valuesWhere(server.overrides.env, (name) => isSecretVariable(server, name));
  const overrides = { ...server.overrides, env: { ...secrets, ...record.own.env } };
  return reconfigured(server, { overrides, args: record.own.args });
}

function changeRecords(server: InstalledServer, ownOf: (record: ClientRecord) => ClientRecord["own"]): Promise<void> {
  return withLock(() => {
    for (const record of clientRecordsOf(server).filter(({ scope }) => scope === "project"))
      setClientRecord(server.name, record.file, { ...record, own: ownOf(record) });
  });
}

/** From now on, each of the server's entries in a project keeps the values that it has. */
export const keepProjectValues = (server: InstalledServer): Promise<void> =>
  changeRecords(server, ({ own }) => own ?? { env: plainValuesOf(server), args: server.args });

/** Gives the entries of the project in the working folder the values that were just set or unset here. */
export async function changeValuesHere(server: InstalledServer, changed: { names: string[]; args?: string[] }) {
  if (!clientRecordsOf(server).some(({ own }) => own)) return;
  const isChanged = (name: string) => changed.names.includes(name);
  await changeRecords(server, ({ own, client, file }) => {
    if (!own || file !== clientFile(client, "project")) return own;
    const env = {
      ...valuesWhere(own.env, (name) => !isChanged(name)),
      ...valuesWhere(plainValuesOf(server), isChanged),
    };
    return { env, args: changed.args ?? own.args };
  });
}
