// The servers of the whole machine. They are kept in `installed.json`, which Hive reads and writes too.
import { installationFolder } from "../state/installation.ts";
import { changeInstalled, type InstalledEntries, newEntry, readInstalled } from "../state/installed.ts";
import { entryFields, serverOfEntry } from "./hive-entry.ts";
import { fieldsForHive } from "./hive-launch.ts";
import { withLatest } from "./latest.ts";
import { type InstalledServer, isFromRegistry } from "./servers.ts";

export class ServerStore {
  readonly #entries: InstalledEntries;

  constructor(entries: InstalledEntries) {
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
        return entry ? serverOfEntry(name, entry) : [];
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
    this.#entries.set(server.name, newEntry(manifest, { ...this.#entries.get(server.name), ...fields }));
    this.save(server);
  }

  /** Stores an installed server's changed record, and makes Hive's launch of it match. */
  save(server: InstalledServer, hivesIndex?: string): void {
    const entry = this.#entries.get(server.name);
    if (entry) Object.assign(entry, entryFields(server), fieldsForHive(server, entry, hivesIndex));
  }

  /** Changes what has no bearing on the launch. Does nothing if the server was removed or replaced since it was read. */
  note({ name, folder }: InstalledServer, change: () => Partial<Pick<InstalledServer, Noted>>): void {
    const entry = this.#entries.get(name);
    if (!entry || installationFolder(name, entry) !== folder) return;
    Object.assign(entry, entryFields({ ...serverOfEntry(name, entry), ...change() }));
  }

  delete(name: string): void {
    this.#entries.delete(name);
  }
}

type Noted = "health" | "lastUsedAt" | "packageVersion";

/** The store as it is now, for reading. */
export const readStore = (): ServerStore => new ServerStore(readInstalled());

/** Lets `change` edit the store while no other command can, and then writes all of its edits at once. */
export const changeStore = <T>(change: (store: ServerStore) => T): Promise<T> =>
  changeInstalled((entries) => change(new ServerStore(entries)));

/** Every installed server, the disabled ones too. It makes no request, and parses an index only after that has changed. */
export const readServers = (): InstalledServer[] => readStore().servers();
