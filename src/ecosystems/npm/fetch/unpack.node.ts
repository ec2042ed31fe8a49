import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join, posix } from "node:path";
import binLinks from "bin-links";
import normalizeBin from "npm-normalize-package-bin";
import { type ReadEntry, UnpackSync } from "tar";
import { readTextFile } from "../../../formats/files.node.ts";
import { parseOrUndefined } from "../../../formats/json-value.ts";
import { LIMITS } from "../../../formats/limits.ts";
import type { PackageSummary } from "./job.ts";

/** Like npm, this writes only regular files, so no link can lead out of the folder. `tar` skips a path with `..`. */
export function unpackTarball(tarball: Buffer, folder: string): void {
  // The package above may have brought files of its own to this place.
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const unpack = new UnpackSync({
    cwd: folder,
    strip: 1,
    noMtime: true,
    preserveOwner: false,
    filter(_path, item) {
      const entry = item as ReadEntry;
      entry.mode = ((entry.mode ?? 0) & 0o755) | 0o644;
      return entry.type.endsWith("File");
    },
    // `tar` reports a file that it could not write, as on a full disk, only as a warning.
    onwarn(code, message, details) {
      if (code !== "TAR_ENTRY_INFO" && (details.code !== "TAR_ENTRY_ERROR" || "syscall" in details))
        throw new Error(message);
    },
  });
  unpack.end(tarball);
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
