import { closeSync, existsSync, mkdirSync, openSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import binLinks from "bin-links";
import normalizeBin from "npm-normalize-package-bin";
import { Parser, type ReadEntry } from "tar";
import { readTextFile } from "../../../formats/files.node.ts";
import { parseOrUndefined } from "../../../formats/json-value.ts";
import { LIMITS } from "../../../formats/limits.ts";
import type { PackageSummary } from "./job.ts";

/** A file's path without the tarball's top folder. Undefined when it would lead out of the package's folder. */
function pathInPackage({ path }: ReadEntry): string | undefined {
  const [, ...parts] = path.split(process.platform === "win32" ? /[/\\]/ : "/");
  const inside = posix.join("/", ...parts).slice(1);
  return parts.includes("..") ? undefined : inside;
}

/**
 * Like npm, this writes only regular files, so no link can lead out of the folder. That also spares the checks with
 * which `tar`'s own unpacking looks at every folder above each file.
 */
export function unpackTarball(tarball: Buffer, folder: string): void {
  // The package above may have brought files of its own to this place.
  rmSync(folder, { recursive: true, force: true });
  const madeFolders = new Set<string>();
  const parser = new Parser({
    onReadEntry(entry) {
      const inside = entry.type.endsWith("File") && pathInPackage(entry);
      if (!inside) return void entry.resume();
      const path = join(folder, inside);
      if (!madeFolders.has(dirname(path))) mkdirSync(dirname(path), { recursive: true });
      madeFolders.add(dirname(path));
      const file = openSync(path, "w", ((entry.mode ?? 0) & 0o755) | 0o644);
      entry.on("end", () => closeSync(file)).on("data", (bytes) => writeFileSync(file, bytes));
    },
    onwarn(code, message) {
      if (code === "TAR_BAD_ARCHIVE") throw new Error(message);
    },
  });
  // With the whole tarball at hand, the parser has finished when this returns.
  parser.end(tarball);
}

interface PackageJson {
  name?: string;
  bin?: string | Record<string, string>;
  directories?: { bin?: string };
  engines?: { node?: unknown };
}

/** Every file of `directories.bin` is a program, when there is no `bin`. */
function programsInFolder(folder: string, binFolder: string): Record<string, string> {
  const inside = posix.join("/", binFolder).slice(1);
  const files = existsSync(join(folder, inside)) ? readdirSync(join(folder, inside), { withFileTypes: true }) : [];
  const names = files.filter((file) => file.isFile() && !file.name.startsWith(".")).map((file) => file.name);
  return Object.fromEntries(names.map((name) => [name, posix.join(inside, name)]));
}

/** Puts a package's programs in the `.bin` folder beside it. The first package to claim a name keeps it. */
export async function linkPrograms(folder: string): Promise<PackageSummary> {
  const text = readTextFile(join(folder, "package.json"), LIMITS.lockBytes);
  const { name, bin: named, directories, engines }: PackageJson = parseOrUndefined(text) ?? {};
  const written = named ?? (typeof directories?.bin === "string" ? programsInFolder(folder, directories.bin) : {});
  const { bin = {} } = normalizeBin({ name, bin: written });
  await binLinks({ path: folder, pkg: { name, bin } });
  return { bin, node: typeof engines?.node === "string" ? engines.node : undefined };
}
