import { isUtf8 } from "node:buffer";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { crc32 } from "node:zlib";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { error, FindingError, messageOf } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { tooLarge } from "../formats/limits.ts";
import { type SkillFiles, tooManyFiles, unsafeFile } from "./files.ts";
import { isLitter, SKILL_FILE, SKILL_LIMITS } from "./skill.ts";

/** Folders and Finder's shadow of each file are entries too. */
const MAX_ENTRIES = SKILL_LIMITS.files * 5;
const FILE_TYPE = { mask: 0o170000, plain: [0, 0o100000, 0o040000] };

const badArchive = (what: string, fix: string): FindingError =>
  new FindingError(error("SKILL_BAD_ARCHIVE", { what, why: "An archive is a ZIP of one skill's folder.", fix }));

async function entriesOf(zip: ZipFile): Promise<Entry[]> {
  if (zip.entryCount > MAX_ENTRIES) throw new FindingError(tooManyFiles());
  const entries: Entry[] = [];
  return new Promise((resolve, reject) => {
    zip.on("error", reject).on("end", () => resolve(entries));
    zip.on("entry", (entry: Entry) => {
      entries.push(entry);
      zip.readEntry();
    });
    zip.readEntry();
  });
}

/** Finder writes names in UTF-8 without saying so, and old Windows tools write backslashes. */
function pathOf({ fileNameRaw, extraFields, generalPurposeBitFlag }: Entry): string {
  const flags = generalPurposeBitFlag | (isUtf8(fileNameRaw) ? 0x800 : 0);
  return yauzl.getFileNameLowLevel(flags, fileNameRaw, extraFields, false).replace(/^(\.\/)+/, "");
}

/** The archive's files by path. Any entry that could do harm refuses the whole of it. */
function plainFiles(entries: Entry[]): [string, Entry][] {
  const files = entries.flatMap((entry): [string, Entry][] => {
    const path = pathOf(entry);
    const refusal = (fault: string) => new FindingError(unsafeFile(path, fault));
    if (yauzl.validateFileName(path)) throw refusal("is outside the skill's folder");
    if (!FILE_TYPE.plain.includes((entry.externalFileAttributes >>> 16) & FILE_TYPE.mask))
      throw refusal("is a link or a special file");
    if (entry.isEncrypted()) throw badArchive("The archive has a password", "Zip the folder again without one.");
    if (path === "" || path.endsWith("/") || path.split("/").some(isLitter)) return [];
    return [[path, entry]];
  });
  if (files.length > SKILL_LIMITS.files) throw new FindingError(tooManyFiles());
  const bytes = files.reduce((sum, [, entry]) => sum + entry.uncompressedSize, 0);
  if (bytes > SKILL_LIMITS.bytes) throw new FindingError(tooLarge("The unpacked skill", bytes, SKILL_LIMITS.bytes));
  return files;
}

/** The folder that was zipped with the skill, if any. */
function wrapperOf(paths: string[]): string {
  const folders = paths.flatMap((path) =>
    `/${path}`.endsWith(`/${SKILL_FILE}`) ? path.slice(0, -SKILL_FILE.length) : [],
  );
  const wrapper = folders.find((folder) => paths.every((path) => path.startsWith(folder)));
  if (wrapper !== undefined) return wrapper;
  if (folders.length === 0) throw badArchive(`The archive has no ${SKILL_FILE}`, "Zip the folder that holds it.");
  const stray = paths.find((path) => !path.startsWith(folders[0] as string));
  throw badArchive(`The archive has ${quoted(stray)} beside the skill ${quoted(folders[0])}`, "Zip one skill alone.");
}

/** yauzl stops an entry as soon as it inflates past the size that it declares. */
async function contentOf(zip: ZipFile, entry: Entry): Promise<Buffer> {
  const stream = await promisify<Entry, Readable>(zip.openReadStream.bind(zip))(entry);
  const content = await buffer(stream);
  if (crc32(content) !== entry.crc32) throw new Error(`${quoted(pathOf(entry))} is damaged`);
  return content;
}

/** Unpacks a ZIP in memory. Throws a `FindingError`. */
export async function readArchive(archive: Buffer): Promise<SkillFiles> {
  try {
    const options = { lazyEntries: true, decodeStrings: false, validateEntrySizes: true };
    const zip = await promisify<Buffer, typeof options, ZipFile>(yauzl.fromBuffer)(archive, options);
    const entries = plainFiles(await entriesOf(zip));
    const wrapper = wrapperOf(entries.map(([path]) => path));
    const files: SkillFiles = new Map();
    for (const [whole, entry] of entries) {
      const path = whole.slice(wrapper.length);
      if (files.has(path)) throw new FindingError(unsafeFile(path, "is in the archive twice"));
      files.set(path, await contentOf(zip, entry));
    }
    return files;
  } catch (cause) {
    if (cause instanceof FindingError) throw cause;
    throw badArchive(`The file is not a readable ZIP (${messageOf(cause)})`, "Zip the folder again.");
  }
}
