import { shellLine } from "../launch/shell.ts";
import { configuredIndex, shownAddress } from "./state/config.ts";

/** A command for the user to run, safe to paste whatever a name holds. `NAME=…` is for the user to fill in. */
export const commandLine = (...words: string[]): string =>
  ["hive-mcp", ...words].map((word) => (/^[\w-]+=…$/.test(word) ? word : shellLine([word]))).join(" ");

/** What `install` needs to be told, so that it reads the same index again. */
export const indexFlag = (address: string | undefined): string[] =>
  address === undefined || address === configuredIndex() ? [] : ["--index", shownAddress(address)];
