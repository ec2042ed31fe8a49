import { relative, sep } from "node:path";
import { usageError } from "../../findings/finding.ts";
import { editProjectFile } from "../project/edit-file.ts";
import { configuredIndex, isUrl, shownAddress } from "../state/config.ts";
import { absolutePath } from "../state/home.ts";

/** Adds entries of an index to a project's `servers`, and installs nothing. The rest of the file stays as it is. */
export async function addToProjectFile(folder: string, names: string[], address: string): Promise<void> {
  await editProjectFile(folder, (selection) => {
    const { index, servers = {} } = selection;
    const inFile = index && (isUrl(index) ? index : absolutePath(index, folder));
    const current = inFile || configuredIndex();
    const isOther = shownAddress(current) !== shownAddress(address);
    // In another index, the same name may be another server.
    if (isOther && (index || Object.keys(servers).length > 0))
      throw usageError(
        `The project's servers come from another index, ${shownAddress(current)}`,
        "Name that index with --index.",
      );
    const written = isUrl(address)
      ? shownAddress(address).replace("?…", "")
      : relative(folder, address).replaceAll(sep, "/");
    const added = Object.fromEntries(names.filter((name) => !Object.hasOwn(servers, name)).map((name) => [name, {}]));
    return { ...selection, ...(isOther && { index: written }), servers: { ...servers, ...added } };
  });
}
