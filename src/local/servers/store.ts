// The servers of the whole machine are kept in `installed.json`, which Hive reads and writes too. Each project has a
// file of the same form for its own servers, which only we read.

import { deleteAccounts } from "../secrets/keychain.ts";
import { moveToKeychain, type PlainSecret, plainSecretsOf, tell } from "../secrets/write.ts";
import { removeConsent, writeConsent } from "../state/consent.ts";
import { installationFolder } from "../state/installation.ts";
import {
  changeInstalled,
  type InstalledEntries,
  type InstalledEntry,
  installedPath,
  newEntry,
  readInstalled,
} from "../state/installed.ts";
import { requireUntracked } from "../state/secret-files.ts";
import { entryFields, serverOfEntry } from "./hive-entry.ts";
import { fieldsForHive } from "./hive-launch.ts";
import { withLatest } from "./latest.ts";
import { secretReferencesIn } from "./references.ts";
import { secretsOf } from "./secrets.ts";
import { type InstalledServer, isFromRegistry } from "./servers.ts";

export class ServerStore {
  readonly #entries: InstalledEntries;
  readonly #project?: string;
  /** The servers that have new secrets. They are written once the keychain has answered. */
  readonly #waiting = new Map<string, { secrets: PlainSecret[]; write: () => void }>();
  #needsKeychain = false;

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
    this.#write(server, before);
  }

  /** Stores an installed server's changed record, and makes Hive's launch of it match. */
  save(server: InstalledServer, hivesIndex?: string): void {
    this.#write(server, this.#entries.get(server.name), hivesIndex);
  }

  /** Like `save`, but every secret of the server goes to this place, and not only the new ones. */
  saveWithSecretsIn(place: "keychain" | "file", server: InstalledServer): void {
    this.#needsKeychain = place === "keychain";
    this.#writeAfter(place === "keychain" ? plainSecretsOf(server) : [], server, this.#entries.get(server.name));
  }

  #write(server: InstalledServer, stored: InstalledEntry | undefined, hivesIndex?: string): void {
    const isNew = ({ part, key, value }: PlainSecret) => stored?.overrides[part][key] !== value;
    this.#writeAfter(plainSecretsOf(server).filter(isNew), server, stored, hivesIndex);
  }

  #writeAfter(secrets: PlainSecret[], server: InstalledServer, stored?: InstalledEntry, hivesIndex?: string): void {
    const storedText = JSON.stringify(stored ?? {});
    const write = () => this.#writeEntry(server, storedText, hivesIndex);
    this.#waiting.delete(server.name);
    if (secrets.length > 0) this.#waiting.set(server.name, { secrets, write });
    else write();
  }

  /** Puts the new secrets in the keychain, and gives the function that says where they went. */
  async storeSecrets(): Promise<(() => void) | undefined> {
    const waiting = [...this.#waiting.values()];
    if (waiting.length === 0) return undefined;
    const tellWhere = await moveToKeychain(
      waiting.flatMap(({ secrets }) => secrets),
      this.#needsKeychain,
    );
    for (const { write } of waiting) write();
    return tellWhere;
  }

  /** The keychain's accounts that the entries refer to. */
  keychainAccounts(): string[] {
    return [...this.#entries.values()]
      .flatMap(({ overrides }) => [...Object.values(overrides.env), ...Object.values(overrides.headers)])
      .flatMap((text) => secretReferencesIn(String(text), "keychain").map(({ target }) => target));
  }

  #writeEntry(server: InstalledServer, storedText: string, hivesIndex?: string): void {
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

/**
 * Lets `change` edit the store while no other command can, and then writes all of its edits at once. New secrets go to
 * the keychain before that, and the servers that `change` stored then refer to them. Unused ones are deleted after it.
 */
export function changeStore<T>(change: (store: ServerStore) => T, project?: string): Promise<T> {
  let unused: string[] = [];
  let tellWhere: (() => void) | undefined;
  async function edit(entries: InstalledEntries): Promise<T> {
    const store = new ServerStore(entries, project);
    const before = store.keychainAccounts();
    const result = change(store);
    tellWhere = await store.storeSecrets();
    const after = new Set(store.keychainAccounts());
    unused = before.filter((account) => !after.has(account));
    return result;
  }
  return changeInstalled(edit, project, async () => {
    tellWhere?.();
    if (unused.length > 0 && (await deleteAccounts(unused))) tell(STILL_IN_KEYCHAIN);
  });
}

const STILL_IN_KEYCHAIN =
  "The system's keychain is locked or out of reach, so the old secrets are still in it. " +
  "To delete them, unlock it and run: hive-mcp secrets --prune";

/** Every installed server, the disabled ones too. It makes no request, and parses an index only after that has changed. */
export const readServers = (): InstalledServer[] => readStore().servers();
