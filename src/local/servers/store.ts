// The servers of the whole machine are kept in `installed.json`, which Hive reads and writes too. Each project has a
// file of the same form for its own servers, which only we read.

import { removeConsent, writeConsent } from "../state/consent.ts";
import { installationFolder } from "../state/installation.ts";
import { changeInstalled, type InstalledEntries, installedPath, newEntry, readInstalled } from "../state/installed.ts";
import { requireUntracked } from "../state/secret-files.ts";
import { entryFields, serverOfEntry } from "./hive-entry.ts";
import { fieldsForHive } from "./hive-launch.ts";
import { withLatest } from "./latest.ts";
import { secretsOf } from "./secrets.ts";
import { type InstalledServer, isFromRegistry } from "./servers.ts";

export class ServerStore {
  readonly #entries: InstalledEntries;
  readonly #project?: string;

  constructor(entries: InstalledEntries, project?: string) {
    this.#project = project;
    this.#entries = entries;
  }

  names(): string[] {
    return [...this.#entries.keys()];
  }

  has(name: string): boolean {
    return this.#entries.has(name);
  }

  /** Those of the named servers that are installed, each with what its index says of it now. */
  servers(names = this.names()): InstalledServer[] {
    return withLatest(
      names.flatMap((name) => {
        const entry = this.#entries.get(name);
        return entry ? serverOfEntry(name, entry, this.#project) : [];
      }),
    );
  }

  get(name: string): InstalledServer | undefined {
    return this.servers([name])[0];
  }

  /** Adds a server, or replaces the one of its name. The fields of the old entry that we do not know stay. */
  add(server: InstalledServer, installedBy: string): void {
    const source = isFromRegistry(server) ? "registry" : "local";
    const manifest = isFromRegistry(server) ? server.release : server.manifest;
    const fields = { source, manifest, transport: manifest.transport.default, installed_by: installedBy } as const;
    const before = this.#entries.get(server.name);
    this.#entries.set(server.name, newEntry(manifest, { ...before, ...fields }));
    this.#write(server, JSON.stringify(before ?? {}));
  }

  /** Stores an installed server's changed record, and makes Hive's launch of it match. */
  save(server: InstalledServer, hivesIndex?: string): void {
    this.#write(server, JSON.stringify(this.#entries.get(server.name)), hivesIndex);
  }

  #write(server: InstalledServer, storedText: string, hivesIndex?: string): void {
    const entry = this.#entries.get(server.name);
    if (!entry) return;
    Object.assign(entry, entryFields(server), this.#project ? {} : fieldsForHive(server, entry, hivesIndex));
    if (gainsSecret(server, storedText, JSON.stringify(entry))) requireUntracked(installedPath(this.#project));
    if (server.kind !== "damaged") writeConsent(server.name, server, this.#project);
  }

  /** Changes what has no bearing on the launch. Does nothing if the server was removed or replaced since it was read. */
  note({ name, folder }: InstalledServer, change: () => Partial<Pick<InstalledServer, Noted>>): void {
    const entry = this.#entries.get(name);
    if (!entry || installationFolder(name, entry, this.#project) !== folder) return;
    Object.assign(entry, entryFields({ ...serverOfEntry(name, entry, this.#project), ...change() }));
  }

  delete(name: string): void {
    this.#entries.delete(name);
    removeConsent(name, this.#project);
  }
}

const gainsSecret = (server: InstalledServer, before: string, after: string): boolean =>
  secretsOf(server).some((secret) => after.includes(secret) && !before.includes(secret));

type Noted = "health" | "lastUsedAt" | "packageVersion";

/** The store as it is now, for reading. */
export const readStore = (project?: string): ServerStore => new ServerStore(readInstalled(project), project);

/** Lets `change` edit the store while no other command can, and then writes all of its edits at once. */
export const changeStore = <T>(change: (store: ServerStore) => T, project?: string): Promise<T> =>
  changeInstalled((entries) => change(new ServerStore(entries, project)), project);

/** Every installed server, the disabled ones too. It makes no request, and parses an index only after that has changed. */
export const readServers = (): InstalledServer[] => readStore().servers();
