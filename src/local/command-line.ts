import { shellLine } from "../launch/shell.ts";
import { configuredIndex, shownAddress } from "./config.ts";

/** A command for the user to run, safe to paste whatever a name holds. */
export const commandLine = (...words: string[]): string => shellLine(["hive-mcp", ...words]);

/** What `install` needs to be told, so that it reads the same index again. */
export const indexFlag = (address: string | undefined): string[] =>
  address === undefined || address === configuredIndex() ? [] : ["--index", shownAddress(address)];
