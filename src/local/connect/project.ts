import pLimit from "p-limit";
import { findingsOf, isError } from "../../findings/finding.ts";
import { readAgent } from "../agents.ts";
import { IMPORT_CONSENT } from "../import/machine.ts";
import { installServers } from "../project/install-servers.ts";
import { type LockedServers, readProjectLock } from "../project/lock-file.ts";
import { recordInLock } from "../project/locked.ts";
import { projectOf } from "../project/project.ts";
import { projectServers } from "../project/servers.ts";
import { STARTS_AT_ONCE } from "../running/health.ts";
import type { Faults } from "./check.ts";

/** Does what `sync` does for these servers alone, since the user has seen no other in the project's file. */
export async function syncImported(folder: string, names: string[]): Promise<Faults> {
  const project = projectOf(readAgent(folder));
  const lock = readProjectLock(folder);
  const pending = projectServers(project).filter(({ name, kind }) => names.includes(name) && kind === "damaged");
  const locked: LockedServers = new Map();
  const faults: Faults = new Map();
  await pLimit(STARTS_AT_ONCE).map(pending, async ({ name }) => {
    const request = { project, lock, names: [name], choicesFor: () => ({}) };
    try {
      const { entries, findings } = await installServers(request, { ...IMPORT_CONSENT, retry: ["sync"] }, { say() {} });
      for (const entry of entries) locked.set(...entry);
      faults.set(name, findings.filter(isError));
    } catch (cause) {
      faults.set(name, findingsOf(cause));
    }
  });
  if (locked.size > 0) await recordInLock(project, locked);
  return faults;
}
