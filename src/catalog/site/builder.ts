import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { execa } from "execa";
import { error, FindingError } from "../../findings/finding.ts";
import { packageRoot } from "../../formats/package-root.node.ts";
import { removeFolder } from "../../process/temp-folders.ts";

/** What Astro reads of this package. */
const SOURCE_FOLDERS = ["site", "src", "schema", "docs", "registry"];
const SOURCE_FILES = ["astro.config.mjs", "CONTRIBUTING.md"];
const PINNED_FILES = ["package.json", "package-lock.json"];

/** These outrank the user's npm settings. */
const NPM_FLAGS = [
  "--global=false",
  "--include=dev",
  "--include=optional",
  "--ignore-scripts",
  "--no-audit",
  "--no-fund",
];

export interface BuilderOptions {
  /** Where a fetched builder is kept. */
  cacheFolder: string;
  onProgress: (line: string) => void;
}

/**
 * The folder that has the site's sources beside Astro. A clone is one already.
 * An installed command comes without Astro, and fetches the locked version when it first builds a site.
 */
export async function siteBuilder({ cacheFolder, onProgress }: BuilderOptions): Promise<string> {
  if (existsSync(join(packageRoot, "node_modules", "astro"))) return packageRoot;
  const files = builderFiles();
  const hash = createHash("sha256");
  for (const [path, content] of files) hash.update(path).update(content);
  const folder = join(cacheFolder, hash.digest("hex").slice(0, 16));
  if (existsSync(folder)) return folder;

  onProgress(`Fetching the site builder into ${cacheFolder}. This happens once for each release of hive-mcp…`);
  mkdirSync(cacheFolder, { recursive: true });
  const staging = mkdtempSync(`${folder}-`);
  try {
    for (const [path, content] of files) {
      mkdirSync(dirname(join(staging, path)), { recursive: true });
      writeFileSync(join(staging, path), content);
    }
    await installLibraries(staging);
    // Another build may have fetched it meanwhile.
    if (!existsSync(folder)) renameSync(staging, folder);
  } finally {
    removeFolder(staging);
  }
  removeOtherReleases(cacheFolder, folder);
  return folder;
}

function builderFiles(): [path: string, content: Buffer][] {
  const inFolders = SOURCE_FOLDERS.flatMap((name) =>
    readdirSync(join(packageRoot, name), { recursive: true, withFileTypes: true })
      .filter((item) => item.isFile())
      .map((item) => relative(packageRoot, join(item.parentPath, item.name))),
  );
  const read = (from: string) => (path: string) => [path, readFileSync(join(from, path))] as [string, Buffer];
  return [
    ...[...SOURCE_FILES, ...inFolders.sort()].map(read(packageRoot)),
    ...PINNED_FILES.map(read(join(packageRoot, "lib", "site-builder"))),
  ];
}

async function installLibraries(folder: string): Promise<void> {
  const npm = execa({ cwd: folder, reject: false, stdin: "ignore" });
  const { failed, stderr, shortMessage } = await npm`npm ci ${`--prefix=${folder}`} ${NPM_FLAGS}`;
  if (!failed) return;
  throw new FindingError(
    error("BUILD_FAILED", {
      what: "The site builder could not be fetched",
      why: "The command is installed without Astro, and gets it through npm when it first builds a site.",
      fix: "Check that npm works and can reach its registry, then build again.",
      detail: stderr || shortMessage,
    }),
  );
}

function removeOtherReleases(cacheFolder: string, current: string): void {
  const folders = readdirSync(cacheFolder).map((name) => join(cacheFolder, name));
  for (const folder of folders.filter((path) => !path.startsWith(current))) removeFolder(folder);
}
