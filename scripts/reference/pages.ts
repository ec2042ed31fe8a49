import { codesPage } from "./codes.ts";
import { commandsPage } from "./commands.ts";
import { fieldsPage } from "./fields.ts";

/** The pages that derive from the code, by path. */
export const referencePages = (): Record<string, string> => ({
  "docs/manifest-reference.md": fieldsPage(),
  "docs/commands.md": commandsPage(),
  "docs/codes.md": codesPage(),
});
