// What `update`, `accept` and `remove` do to a project's files.
import { getOwnProperty } from "../../formats/json-value.ts";
import { readAgent } from "../agents.ts";
import { removeServers } from "../servers/remove.ts";
import type { InstalledServer, RegistryServer } from "../servers/servers.ts";
import { changeStore, readStore } from "../servers/store.ts";
import { formatPackageSource, parsePackageSource } from "../unlisted/source.ts";
import { editProjectFile, without } from "./edit-file.ts";
import { readProjectLock } from "./lock-file.ts";
import { lockedServerOf, recordInLock } from "./locked.ts";

/** The `use` without a version that the server has now left. */
function unpinnedUse(use: string, { release }: RegistryServer): string {
  const spec = parsePackageSource(use);
  const hasLeft = spec?.version !== undefined && spec.version !== release.package?.version;
  return hasLeft ? formatPackageSource({ ...spec, version: undefined }) : use;
}

/** Makes the project's files say what a server runs and lists now. Does nothing for a server of the whole machine. */
export async function moveLock(server: InstalledServer): Promise<void> {
  const { name, project: folder, version, agreement } = server;
  if (!folder || !agreement?.definition.use || server.kind !== "registry") return;
  const use = unpinnedUse(agreement.definition.use, server);
  const isUnpinned = use !== agreement.definition.use;
  const moved = { ...server, agreement: { ...agreement, definition: { ...agreement.definition, use } } };
  if (isUnpinned) await changeStore((store) => store.save(moved), folder);
  const project = await editProjectFile(folder, (file) => ({
    ...file,
    ...(isUnpinned && { servers: { ...file.servers, [name]: { ...getOwnProperty(file.servers, name), use } } }),
    ...((getOwnProperty(file.versions, name) ?? version) !== version && {
      versions: without(file.versions ?? {}, [name]),
    }),
  }));
  await recordInLock(project, new Map([[name, lockedServerOf(moved)]]));
}

/** Takes servers out of a project's two files, and deletes their packages, secrets and data. */
export async function removeFromProject(folder: string, names: string[]): Promise<void> {
  // A lock that cannot be read must stop this before anything has changed.
  readProjectLock(folder);
  if (readAgent(folder).file) {
    const project = await editProjectFile(folder, (file) => ({
      ...file,
      ...(file.servers && { servers: without(file.servers, names) }),
      ...(file.versions && { versions: without(file.versions, names) }),
    }));
    await recordInLock(project, new Map());
  }
  const store = readStore(folder);
  await removeServers(
    names.filter((name) => store.has(name)),
    folder,
  );
}
