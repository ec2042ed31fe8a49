import { isObject } from "../../formats/json-value.ts";
import type { LocalManifest } from "../state/installed.ts";

/** Whether a config's entry, or a launch block, starts a hub. */
export const entryRunsHub = (entry: unknown): boolean =>
  isObject(entry) && /(?<![\w-])hive-mcp(\.\w+)?["']? serve\b/.test([entry.command, entry.args].flat().join(" "));

/** A hub that had itself among its servers would start itself without end. */
export const runsHub = ({ stdio }: LocalManifest): boolean => entryRunsHub(stdio);
