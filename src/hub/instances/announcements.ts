import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readVersionedFile, writeVersionedFile } from "../../local/state/private-files.ts";
import { isRunning } from "../../process/is-running.ts";
import { hubPaths } from "../paths.ts";

const HEALTH_TIMEOUT_MS = 3000;

/** A running HTTP hub. */
export interface Instance {
  id: string;
  /** The name of its agent's folder, or else of its working folder. */
  name: string;
  folder: string;
  url: string;
  pid: number;
  started_at: string;
  /** The policy files that it obeys whenever they exist. */
  policies?: string[];
}

const fileOf = (id: string): string => join(hubPaths().instances, `${id}.json`);

function announced(): Instance[] {
  const folder = hubPaths().instances;
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((file) => {
    try {
      const {
        id,
        name,
        folder: project,
        url,
        pid,
        started_at,
        policies,
      } = readVersionedFile<Instance>(join(folder, file)) as Instance;
      const isWhole = file === `${id}.json` && Number.isInteger(pid) && /^http:\/\/127\.0\.0\.1:\d+\/mcp$/.test(url);
      return isWhole ? { id, name, folder: project, url, pid, started_at, policies } : [];
    } catch {
      // A file that cannot be read announces nothing.
      return [];
    }
  });
}

/** Gives the function that removes the announcement. */
export function announce(instance: Instance): () => void {
  for (const other of announced()) if (!isRunning(other.pid)) rmSync(fileOf(other.id), { force: true });
  writeVersionedFile(fileOf(instance.id), instance);
  return () => rmSync(fileOf(instance.id), { force: true });
}

/** After a hub is killed, another program may have its process id and port. That program must not get the token. */
export async function answers(instance: Instance): Promise<boolean> {
  if (!isRunning(instance.pid)) return false;
  const signal = AbortSignal.timeout(HEALTH_TIMEOUT_MS);
  return fetch(new URL("/health", instance.url), { signal, redirect: "error" })
    .then(async (response) => (await response.json()).id === instance.id)
    .catch(() => false);
}

export const isAnnounced = ({ id }: Instance): boolean => existsSync(fileOf(id));

export async function liveInstances(): Promise<Instance[]> {
  const all = announced().sort((a, b) => Date.parse(a.started_at) - Date.parse(b.started_at));
  const answered = await Promise.all(all.map(answers));
  return all.filter((_, position) => answered[position]);
}
