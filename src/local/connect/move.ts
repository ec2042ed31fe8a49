import { type Finding, findingsOf, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { importServers } from "../import/import.ts";
import { type ImportedServer, type ImportPlan, isPending, prefixFromName } from "../import/plan.ts";
import type { Dialogue } from "../install/dialogue.ts";
import { removeFromProject } from "../project/changes.ts";
import { editProjectFile } from "../project/edit-file.ts";
import { removeServers } from "../servers/remove.ts";
import { changeStore, readStore } from "../servers/store.ts";
import { type Faults, hubFaults, hubSelection, hubServers, startFaults } from "./check.ts";
import { syncImported } from "./project.ts";

export interface Move {
  server: ImportedServer;
  /** Whether it works through the hub, so that the client no longer needs its own entry. */
  works: boolean;
}

export const canMove = (server: ImportedServer): boolean => isPending(server) || Boolean(server.isSame);

async function setPrefix(name: string, prefix: string, project: string | undefined): Promise<void> {
  if (project !== undefined) {
    await editProjectFile(project, (file) => ({
      ...file,
      servers: { ...file.servers, [name]: { ...file.servers?.[name], prefix } },
    }));
    return;
  }
  await changeStore((store) => {
    const server = store.get(name);
    if (server) store.save({ ...server, prefix });
  });
}

/** A client keeps each server's tools apart, and the hub has one list. So a new server whose tools clash gets a prefix. */
async function prefixClashes(newNames: string[], project: string | undefined): Promise<Map<string, Finding>> {
  const clashing = hubSelection(project).shadowed.flatMap(
    ({ server, winner }) => [server, winner].find((name) => newNames.includes(name)) ?? [],
  );
  const notes = new Map<string, Finding>();
  for (const name of new Set(clashing)) {
    await setPrefix(name, prefixFromName(name), project);
    const what = `The tools of ${quoted(name)} now start with ${prefixFromName(name)}_`;
    const why = "Another server has a tool of the same name, and one would hide the other.";
    notes.set(name, warning("IMPORT_DIFFERS", { what, why, fix: "Use the new names in any prompt that names them." }));
  }
  return notes;
}

/** Imports the servers and checks each through the hub. A new one that fails is taken out of the hub again. */
export async function moveBehindHub(plan: ImportPlan, file: string, dialogue: Dialogue): Promise<Move[]> {
  const { project } = plan;
  const since = Date.now();
  const servers = await importServers(plan, { file }, dialogue);
  const faults: Faults = new Map();
  const note = (found: Faults) => {
    for (const [name, findings] of found) if (findings.length > 0) faults.set(name, findings);
  };
  const working = () =>
    servers
      .filter(canMove)
      .map(({ name }) => name)
      .filter((name) => !faults.has(name));
  const newNames = servers.filter(isPending).map(({ name }) => name);

  async function takeOutFailed(): Promise<void> {
    // The user signs in through the hub, so such a server stays there.
    const failed = newNames.filter((name) => faults.get(name)?.some(({ code }) => code !== "CONNECT_NEEDS_SIGN_IN"));
    if (failed.length === 0) return;
    if (project !== undefined) return removeFromProject(project, failed);
    await removeServers(failed.filter((name) => readStore().has(name)));
  }

  if (project !== undefined) note(await syncImported(project, working()));
  note(
    await startFaults(
      hubServers(project).filter(({ name }) => working().includes(name)),
      since,
    ),
  );
  await takeOutFailed();
  const prefixed = await prefixClashes(newNames, project);
  // A project's server is withheld once its prefix has changed.
  if (project !== undefined) note(await syncImported(project, [...prefixed.keys()]));
  note(
    await hubFaults(working(), project).catch((cause) => new Map(working().map((name) => [name, findingsOf(cause)]))),
  );
  await takeOutFailed();

  return servers.map((server) => {
    const failures = canMove(server) ? faults.get(server.name) : undefined;
    const findings = failures ?? [...server.findings, ...[prefixed.get(server.name) ?? []].flat()];
    return { server: { ...server, findings }, works: canMove(server) && !failures };
  });
}
