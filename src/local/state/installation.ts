import { join } from "node:path";
import type { Installed } from "../../ecosystems/installed.ts";
import type { Contract, IndexEntry, Role, Transport } from "../../formats/types.ts";
import { skipSearchUnlessIn } from "../running/local-paths.ts";
import { fileNameOf, storePath } from "./home.ts";
import type { InstalledEntry } from "./installed.ts";
import { compactVersionedText, readVersionedFile, writePrivateFile, writeVersionedFile } from "./private-files.ts";

/** What `installed.json` has no field for. */
export interface Installation {
  /** The address of the index that the server came from. A user's own manifest has none. */
  index?: string;
  /** The release as the index published it. */
  entry: IndexEntry;
  /** The transport that hive-mcp uses, which Hive may not speak. */
  transport: Transport;
  /** In place of the entry's `suggested_for`. */
  roles?: Role[];
  /** The package in `packageFolder`. */
  installed?: Pick<Installed, "package" | "program">;
}

/** All that a server lists. */
export type KnownListing = Pick<
  Contract,
  "tools" | "variants" | "instructions" | "prompts" | "resources" | "resource_templates"
> & {
  /** The texts that only look as if they had a placeholder for a path. */
  literal_texts?: string[];
  /** Absent from the first release's files. Its hub stored whatever prompts and resources a server listed. */
  extras_checked?: true;
};

export const installationsFolder = (project?: string): string => storePath(project, "servers");

/**
 * Each installation has a folder of its own, which is filled first and comes into use when `installed.json` names its time.
 * So one rename commits an install or an update.
 */
export function installationFolder(
  name: string,
  { installed_at }: Pick<InstalledEntry, "installed_at">,
  project?: string,
): string {
  return join(installationsFolder(project), `${fileNameOf(name)}-${String(installed_at).replace(/\+.*|\D/g, "")}`);
}

/** What the folders of all of a server's installations have in common. */
export const withoutTime = (folder: string): string => folder.replace(/\d+$/, "");

export const packageFolder = (folder: string): string => join(folder, "package");

export const readInstallation = (folder: string): Installation | undefined =>
  readVersionedFile(join(folder, "installation.json"));

export const writeInstallation = (folder: string, installation: Installation): void =>
  writeVersionedFile(join(folder, "installation.json"), installation);

export function readListing(folder: string): KnownListing | undefined {
  let fileText: string | undefined;
  const listing = readVersionedFile<KnownListing>(join(folder, "tools.json"), (text) => {
    fileText = text;
  });
  if (fileText && Array.isArray(listing?.tools)) skipSearchUnlessIn(fileText, listing.tools);
  return listing;
}

export function storedListing(listing: KnownListing): KnownListing {
  const { tools, variants, instructions, prompts, resources, resource_templates, literal_texts } = listing;
  return {
    tools,
    variants,
    instructions,
    prompts,
    resources,
    resource_templates,
    literal_texts,
    extras_checked: true,
  };
}

export const writeListing = (folder: string, listing: KnownListing): void =>
  writePrivateFile(join(folder, "tools.json"), compactVersionedText(storedListing(listing)));
