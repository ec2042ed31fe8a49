import type { LocalManifest } from "../state/installed.ts";

/** A hub that had itself among its servers would start itself without end. */
export const runsHub = ({ stdio }: LocalManifest): boolean =>
  /(?<![\w-])hive-mcp(\.\w+)?["']? serve\b/.test([stdio?.command, ...(stdio?.args ?? [])].join(" "));
