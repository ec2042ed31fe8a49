import { join } from "node:path";
import type { Instance } from "../servers/servers.ts";
import { dataFolder } from "../state/home.ts";
import { readVersionedFile, writeVersionedFile } from "../state/private-files.ts";

/** Written when a server first starts in the sandbox. From then on, only the user's choice lets it start outside. */
export interface ConfinementRecord {
  /** Which home it had when it last ran. */
  home: "own" | "users";
  /** The paths that the user's settings named while it ran unconfined. It keeps each for as long as they name it. */
  kept_paths?: string[];
  /** What was copied from the user's home into its own, and when. */
  copied?: { paths: string[]; at: number };
}

const pathOf = (server: Instance): string => join(dataFolder(server), "confinement.json");

export const readRecord = (server: Instance): ConfinementRecord | undefined => readVersionedFile(pathOf(server));

export const writeRecord = (server: Instance, record: ConfinementRecord): void =>
  writeVersionedFile(pathOf(server), record);
