import { existsSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { type Finding, findingsOf, isError } from "../../findings/finding.ts";
import { checkJsonFile, shownPath } from "../../formats/files.node.ts";
import { validate as validateContract } from "../../formats/generated/contract.ts";
import { validate as validateHistory } from "../../formats/generated/history.ts";
import { validate as validateLock } from "../../formats/generated/lock.ts";
import { validate as validateManifest } from "../../formats/generated/manifest.ts";
import { validate as validateSettings } from "../../formats/generated/settings.ts";
import { validate as validateTaxonomy } from "../../formats/generated/taxonomy.ts";
import { parseOrUndefined } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import { LIMITS } from "../../formats/limits.ts";
import type { Validator } from "../../formats/schema-findings.ts";
import { defaultSettings } from "../../formats/settings.ts";
import type { Contract, History, Lock, Manifest, Settings, Taxonomy } from "../../formats/types.ts";
import { symbolicLink } from "../../manifest/check-entry.node.ts";
import type { Entry } from "../../manifest/entry.node.ts";
import { validateEntries } from "../../manifest/validate.node.ts";
import { validateRegistrySkills } from "../../skills/registry.ts";
import { type Change, entryOf, foldersOf, isRegistryPath, skillOf } from "../change.ts";
import type { EntryFacts, Facts } from "../facts.ts";
import { readBlobs } from "../git.ts";

/** The facts that need no network. `root` has the base branch in its git history, and `tree` holds the merged files. */
export function readFacts(root: string, change: Change, tree: string, now: Date): Facts {
  const names = foldersOf(change.files, entryOf);
  const paths = [
    layout.settings,
    layout.taxonomy,
    ...names.flatMap((name) => [layout.manifest(name), layout.contract(name), layout.lock(name), layout.history(name)]),
  ];
  const blobs = readBlobs(
    root,
    paths.map((path) => `${change.base}:./${path}`),
  );
  const onBase = new Map(paths.map((path, index) => [path, blobs[index]]));
  const readBase = <T>(path: string, validate: Validator): T | undefined => {
    const value = parseOrUndefined(new TextDecoder().decode(onBase.get(path)));
    return validate(value) ? (value as T) : undefined;
  };

  const present = names.filter((name) => existsSync(join(tree, layout.entry(name))));
  const validation = validateTree(tree, change, present, present.length < names.length, now);
  const findings = [...validation.findings, ...skillFindings(tree, change)].map((finding) => fromRoot(finding, tree));
  const isIn = (name: string, { file }: Finding) => `${file}/`.startsWith(`${layout.entry(name)}/`);

  const entries = names.map((name): EntryFacts => {
    const manifest = readBase<Manifest>(layout.manifest(name), validateManifest);
    return {
      name,
      wasListed: onBase.get(layout.manifest(name)) !== undefined,
      isListed: present.includes(name),
      before: manifest && {
        manifest,
        contract: readBase<Contract>(layout.contract(name), validateContract),
        lock: readBase<Lock>(layout.lock(name), validateLock),
      },
      maintainerAccount: readBase<History>(layout.history(name), validateHistory)?.maintainer,
      after: validation.entries.find(({ folder }) => resolve(folder) === join(tree, layout.entry(name))),
      findings: findings.filter((finding) => isIn(name, finding)),
    };
  });
  return {
    change,
    settings: { ...defaultSettings, ...readBase<Settings>(layout.settings, validateSettings) },
    taxonomy: readBase<Taxonomy>(layout.taxonomy, validateTaxonomy),
    entries,
    findings: findings.filter((finding) => !names.some((name) => isIn(name, finding))),
  };
}

const SHARED_FILES = [layout.taxonomy, layout.packs, layout.settings];

/** A removal, or a change to a shared file, can break entries that the change does not touch. */
function validateTree(tree: string, { files }: Change, names: string[], removes: boolean, now: Date) {
  const links = files.filter(({ path, kind }) => kind === "link" && isRegistryPath(path));
  const linkFindings = links.map(({ path }) => symbolicLink(join(tree, path)));
  const entries: Entry[] = [];
  const findings = findingsOrThrown(() => {
    const own = validateEntries({ root: tree, names, now });
    entries.push(...own.entries);
    if (!removes && !files.some(({ path }) => SHARED_FILES.includes(path))) return own.findings;
    const ownFolders = names.map((name) => shownPath(join(tree, layout.entry(name))) + sep);
    const isElsewhere = ({ file }: Finding) => !ownFolders.some((folder) => file?.startsWith(folder));
    const elsewhere = validateEntries({ root: tree, now }).findings.filter(isError).filter(isElsewhere);
    return [...own.findings.filter((finding) => !isElsewhere(finding)), ...elsewhere];
  });
  const inHistories = files
    .filter(({ path, kind }) => kind === "file" && path === layout.history(basename(path, ".json")))
    .flatMap(({ path }) => checkJsonFile(join(tree, path), validateHistory, LIMITS.toolFileBytes).findings);
  // Links are not written into the tree, so a file that is missing for that reason is not reported again.
  const isLink = ({ file }: Finding) => linkFindings.some((link) => link.file === file);
  return { entries, findings: [...linkFindings, ...findings.filter((finding) => !isLink(finding)), ...inHistories] };
}

/**
 * Validates the changed skills, and any skill with the name of a changed entry. A taxonomy change validates all of
 * them.
 */
function skillFindings(tree: string, { files }: Change): Finding[] {
  const names = [...new Set([...foldersOf(files, skillOf), ...foldersOf(files, entryOf)])];
  const present = names.filter((name) => existsSync(join(tree, layout.skills, name)));
  const concernsAll = files.some(({ path }) => path === layout.taxonomy);
  return findingsOrThrown(() => validateRegistrySkills(tree, concernsAll ? undefined : present).findings);
}

function findingsOrThrown(check: () => Finding[]): Finding[] {
  try {
    return check();
  } catch (cause) {
    return findingsOf(cause);
  }
}

/** Makes a finding's paths relative to the registry's root. */
function fromRoot(finding: Finding, tree: string): Finding {
  const file = finding.file && relative(tree, resolve(finding.file)).replaceAll(sep, "/");
  return { ...finding, file, fix: finding.fix.replaceAll(tree + sep, "") };
}
