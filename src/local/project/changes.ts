// What `update`, `accept` and `remove` do to a project's files.
import { own } from "../../formats/json-value.ts";
import { readAgent } from "../agents.ts";
import { removeServers } from "../servers/remove.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { readStore } from "../servers/store.ts";
import { editProjectFile, without } from "./edit-file.ts";
import { readProjectLock } from "./lock-file.ts";
import { lockedServerOf, recordInLock } from "./locked.ts";
import { projectOf } from "./project.ts";

/** Makes the project's lock say what a server runs and lists now. Does nothing for a server of the whole machine. */
export async function moveLock(server: InstalledServer): Promise<void> {
  const { name, project: folder, version } = server;
  if (!folder || server.kind !== "registry") return;
  let project = projectOf(readAgent(folder));
  if ((own(project.selection.versions, name) ?? version) !== version)
    project = await editProjectFile(folder, (file) => ({ ...file, versions: without(file.versions ?? {}, [name]) }));
  await recordInLock(project, new Map([[name, lockedServerOf(server)]]));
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
