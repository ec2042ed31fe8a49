import { layout } from "../../src/formats/layout.ts";
import { defaultSettings } from "../../src/formats/settings.ts";
import { absolute } from "./links.ts";

/** Commands read the public registry by default, where a private catalog's name may be a stranger's server. */
export const ownIndex = absolute() === defaultSettings.site_url ? undefined : absolute(layout.index);

/** A `hive-mcp` command that reads this catalog. */
export const commandHere = (words: string): string => `hive-mcp ${words}${ownIndex ? ` --index ${ownIndex}` : ""}`;
