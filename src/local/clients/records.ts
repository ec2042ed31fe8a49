import type { ConfigClientId } from "../../clients/clients.ts";
import type { OwnFields } from "../../clients/own-fields.ts";
import { statePath } from "../state/home.ts";
import { readVersionedFile, writeVersionedFile } from "../state/private-files.ts";
import type { Scope } from "./files.ts";

export interface ClientPlace {
  client: ConfigClientId;
  scope: Scope;
  file: string;
}

/** An entry that this command wrote in a client's config. It holds no secret. */
export interface ClientRecord extends ClientPlace {
  server: string;
  fields: OwnFields;
  /** The plain values and the arguments of an entry in a project, in place of the machine's. */
  own?: { env: Record<string, string>; args?: string[] };
  /** Set while the server is withdrawn, and the entry only says so. */
  stopped?: boolean;
}

const recordsPath = (): string => statePath("clients.json");
const readRecords = () => ({ entries: [], ...readVersionedFile<{ entries: ClientRecord[] }>(recordsPath()) });

export const clientRecords = (server: string): ClientRecord[] =>
  readRecords().entries.filter((record) => record.server === server);

/** A project's own server is in no client's config, although the machine may have one of its name that is. */
export const clientRecordsOf = ({ name, project }: { name: string; project?: string }): ClientRecord[] =>
  project ? [] : clientRecords(name);

/** Remembers a server's entry in a file, or forgets it when there is no `record`. Call it under the lock. */
export function setClientRecord(server: string, file: string, record?: ClientRecord): void {
  const stored = readRecords();
  const others = stored.entries.filter((other) => other.server !== server || other.file !== file);
  writeVersionedFile(recordsPath(), { ...stored, entries: record ? [...others, record] : others });
}
