import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** No shell expands a `~` that a client's config puts in a variable. */
export const absolutePath = (path: string): string => resolve(path.replace(/^~(?=$|[/\\])/, () => homedir()));

export const hiveHome = (): string => absolutePath(process.env.HIVE_HOME || "~/.hive");

/** A path in `$HIVE_HOME/mcp_registry/`, the folder that this command shares with Hive's own client. */
export const statePath = (...parts: string[]): string => join(hiveHome(), "mcp_registry", ...parts);
