import { type Dirent, readdirSync } from "node:fs";
import { basename, dirname, sep } from "node:path";
import { lintContract } from "../contract/lint.ts";
import { error, type Finding, findingsOf, warning } from "../findings/finding.ts";
import { checkJsonFile, readJsonDocument, readTextFile, shownPath } from "../formats/files.node.ts";
import { validate as validateContract } from "../formats/generated/contract.ts";
import { type JsonDocument, locate } from "../formats/json-document.ts";
import { LIMITS } from "../formats/limits.ts";
import type { Contract } from "../formats/types.ts";
import { commandLine } from "../launch/shell.ts";
import { asRule, checkManifest, placeInManifest } from "./check.ts";
import { checkLock } from "./check-lock.node.ts";
import type { Entry } from "./entry.node.ts";
import { contractFindings, toolsFollowContract } from "./rules/contract.ts";
import type { RuleContext } from "./rules/rule.ts";

export interface EntryCheck {
  /** Set when the manifest fits the schema. */
  entry?: Entry;
  document?: JsonDocument;
  findings: Finding[];
}

const ENTRY_FILES = ["manifest.json", "contract.json", "lock.json", "README.md"];

export const symbolicLink = (path: string): Finding =>
  error("MANIFEST_SYMBOLIC_LINK", {
    file: shownPath(path),
    what: "This is a symbolic link",
    why: "It could publish any file of the machine that builds the registry.",
    fix: "Put the real file in its place.",
  });

/** The site shows the notes, and one that it cannot read would stop its build. */
function unreadable(path: string): Finding[] {
  try {
    readTextFile(path);
    return [];
  } catch (cause) {
    return findingsOf(cause);
  }
}

function fileFindings(folder: string, item: Dirent): Finding[] {
  const path = folder + sep + item.name;
  if (item.isSymbolicLink()) return [symbolicLink(path)];
  if (item.name === "README.md") return unreadable(path);
  if ([...ENTRY_FILES, "upstream.json"].includes(item.name) || item.name.startsWith(".")) return [];
  return [
    warning("MANIFEST_STRAY_FILE", {
      file: shownPath(path),
      what: "Nothing reads this file",
      why: `An entry's folder holds ${ENTRY_FILES.join(", ")} and nothing else.`,
      fix: "Remove it, or correct its name.",
    }),
  ];
}

function itemsIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // The error is reported when the manifest is read.
    return [];
  }
}

interface EntryFiles {
  folder: string;
  items: Dirent[];
  /** A manifest that is a link is not read. */
  document?: JsonDocument;
}

const isLinkAmong = (items: Dirent[], name: string): boolean =>
  items.some((item) => item.name === name && item.isSymbolicLink());

export function readEntryFiles(manifestPath: string, { isListed }: { isListed: boolean }): EntryFiles {
  const folder = dirname(manifestPath);
  // In a server's own repository, only the manifest and its recorded files are checked, not the files around them.
  const items = itemsIn(folder).filter(
    ({ name }) =>
      isListed || (basename(manifestPath) === "manifest.json" && name !== "README.md" && ENTRY_FILES.includes(name)),
  );
  return { folder, items, document: isLinkAmong(items, "manifest.json") ? undefined : readJsonDocument(manifestPath) };
}

/** Checks one entry's files by every rule that needs no other entry. */
export function checkEntryFiles({ folder, items, document }: EntryFiles, context: RuleContext): EntryCheck {
  const isListed = context.folderName !== undefined;
  const findings = items.flatMap((item) => fileFindings(folder, item));
  if (!document) return { findings };

  const { manifest, findings: inManifest } = checkManifest(document, context);
  findings.push(...inManifest);
  if (!manifest) return { document, findings };

  const entry: Entry = { folder, manifest, document };
  const has = (file: string) => items.some(({ name }) => name === file) && !isLinkAmong(items, file);
  if (!has("contract.json") && !has("lock.json")) return { entry, document, findings };
  const rerecord = commandLine("test", shownPath(folder), "--write");
  if (has("contract.json")) findings.push(...addContract(entry, context.now, rerecord));
  // An unreadable contract has its own error, and a lock alone may be another tool's file.
  if (entry.contract || (isListed && !has("contract.json"))) {
    const checked = checkLock({ folder, hasFile: has("lock.json") }, entry.contract?.package, rerecord);
    if (checked.lock) entry.lock = checked.lock;
    findings.push(...checked.findings);
  }
  return { entry, document, findings };
}

export const checkEntry = (manifestPath: string, context: RuleContext): EntryCheck =>
  checkEntryFiles(readEntryFiles(manifestPath, { isListed: context.folderName !== undefined }), context);

function addContract(entry: Entry, now: Date, rerecord: string): Finding[] {
  const document = checkJsonFile(`${entry.folder}${sep}contract.json`, validateContract, LIMITS.toolFileBytes);
  const faults = document.findings;
  if (faults.length > 0)
    return faults.map(({ autofix: _, ...fault }) => ({ ...fault, fix: `Delete the file, and run: ${rerecord}` }));

  const contract = document.value as Contract;
  entry.contract = contract;
  return [
    ...placeInManifest(toolsFollowContract(entry.manifest, contract, rerecord), entry.document),
    ...locate(
      [...contractFindings(entry.manifest, contract, now, rerecord).map(asRule), ...lintContract(contract)],
      document,
    ),
  ];
}
