import { configuredIndex, shownAddress, UNLISTED } from "./state/config.ts";

/** What `install` needs to be told, so that it reads the same index again. */
export const indexFlag = (address: string | undefined): string[] =>
  address === undefined || address === UNLISTED || address === configuredIndex()
    ? []
    : ["--index", shownAddress(address)];
