import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { FOLDER_PREFIX } from "./watchdog.ts";

/** A new folder that only this user can enter, and that does not outlive this process. */
export const privateFolder = (): string => realpathSync(mkdtempSync(FOLDER_PREFIX));

export function removeFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // A server has made part of it read-only, which the watchdog undoes.
  }
}
