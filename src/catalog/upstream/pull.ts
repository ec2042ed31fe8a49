import { cpSync, existsSync, rmSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import pLimit from "p-limit";
import { error, type Finding, findingsOf, isError, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { writeTextFile } from "../../formats/files.node.ts";
import { getOwnProperty, toJsonText } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import { entryNames, readSettings } from "../../formats/registry-folder.node.ts";
import type { Taxonomy } from "../../formats/types.ts";
import { readTaxonomy } from "../../manifest/registry-files.node.ts";
import { validateEntries } from "../../manifest/validate.node.ts";
import { privateFolder, removeFolder } from "../../process/temp-folders.ts";
import { type PullResult, pullEntry, skipped } from "./pull-entry.ts";
import { type FileChanges, isPulled } from "./pulled-entry.ts";
import type { OpenUpstream } from "./source.ts";

const AT_ONCE = 4;

export interface Pull {
  results: PullResult[];
  /** Those of the results too. */
  findings: Finding[];
  /** The changes that some of the results make, with the tags and categories that they need. */
  changesOf(results: PullResult[]): FileChanges;
}

export function applyChanges(root: string, changes: FileChanges): void {
  for (const [path, text] of Object.entries(changes)) {
    if (text === null) rmSync(join(root, path), { force: true });
    else writeTextFile(join(root, path), text);
  }
}

/** Adds only the words that are missing, with the upstream's meaning when it publishes one. */
function taxonomyChanges(root: string, results: PullResult[], upstreams: Taxonomy[]): FileChanges {
  const taxonomy = readTaxonomy(root);
  const before = toJsonText(taxonomy);
  for (const field of ["categories", "tags"] as const)
    for (const word of results.flatMap(({ manifest }) => manifest?.[field] ?? [])) {
      const meaning = [taxonomy, ...upstreams]
        .map((one) => getOwnProperty(one[field], word))
        .find((text) => text !== undefined);
      taxonomy[field] = { ...taxonomy[field], [word]: meaning ?? word.replaceAll("-", " ") };
    }
  const after = toJsonText(taxonomy);
  return after === before ? {} : { [layout.taxonomy]: after };
}

/** The errors that the changes would bring into the registry, such as a package that a local entry already lists. */
function errorsAfter(root: string, changes: FileChanges, names: string[], now: Date): Finding[] {
  const tree = privateFolder();
  try {
    const filter = (path: string) => path !== join(root, layout.histories);
    cpSync(join(root, "registry"), join(tree, "registry"), { recursive: true, dereference: true, filter });
    applyChanges(tree, changes);
    return validateEntries({ root: tree, names, now })
      .findings.filter(isError)
      .map((finding) => ({ ...finding, file: relative(tree, resolve(finding.file ?? "")).replaceAll(sep, "/") }));
  } finally {
    removeFolder(tree);
  }
}

/** Skips each entry that would not validate here, so that a pull cannot break the build. A withdrawal is always kept. */
function withoutInvalid(root: string, results: PullResult[], changesOf: Pull["changesOf"], now: Date): PullResult[] {
  const names = results.filter(({ files, urgent }) => files && !urgent).map(({ name }) => name);
  const errors = names.length > 0 ? errorsAfter(root, changesOf(results), names, now) : [];
  const checked = results.map((result) => {
    const its = errors.filter(({ file }) => file?.startsWith(`${layout.entry(result.name)}/`));
    return its.length > 0 && !result.urgent ? skipped(result.name, its) : result;
  });
  // Another entry may name a skipped one as its replacement.
  return checked.some((result) => !results.includes(result)) ? withoutInvalid(root, checked, changesOf, now) : results;
}

const includedTwice = (name: string): Finding =>
  error("PULL_INCLUDED_TWICE", {
    file: layout.settings,
    what: `${quoted(name)} is in the "include" of two upstreams`,
    why: "They may list different servers under that name. Only the first upstream is asked.",
    fix: "Take it out of one of them.",
  });

const noLongerIncluded = (name: string): Finding =>
  warning("PULL_NOT_INCLUDED", {
    what: `${quoted(name)} was pulled, and is no longer in any "include"`,
    why: "It stays listed, but gets no updates and no withdrawal.",
    fix: `Include it again, delete ${layout.entry(name)}, or make it your own by deleting ${layout.pullRecord(name)}.`,
  });

/** Works out what the upstreams have for the included entries. It writes nothing. One failure costs only its own entry. */
export async function planPull(root: string, open: OpenUpstream, now: Date): Promise<Pull> {
  const { upstreams } = readSettings(root);
  const included = upstreams.flatMap(({ include }) => include);
  const willList = (name: string) => included.includes(name) || existsSync(join(root, layout.entry(name)));
  const findings: Finding[] = [];
  const taxonomies: Taxonomy[] = [];
  const found: PullResult[] = [];
  for (const { index, include } of upstreams) {
    const names = include.filter((name) => !found.some((result) => result.name === name));
    findings.push(...include.filter((name) => !names.includes(name)).map(includedTwice));
    try {
      const source = await open(index, root);
      const pull = (name: string) =>
        pullEntry(name, { root, source, willList }).catch((cause) => skipped(name, findingsOf(cause)));
      found.push(...(await pLimit(AT_ONCE).map(names, pull)));
      taxonomies.push(...[(await source.taxonomy()) ?? []].flat());
    } catch (cause) {
      findings.push(...findingsOf(cause));
      found.push(...names.map((name) => ({ ...skipped(name, []), reason: "Its upstream could not be read" })));
    }
  }

  const changesOf = (results: PullResult[]): FileChanges =>
    Object.assign(taxonomyChanges(root, results, taxonomies), ...results.map(({ files }) => files));
  const results = withoutInvalid(root, found, changesOf, now);
  const leftOver = entryNames(root).filter(
    (name) => !included.includes(name) && isPulled(join(root, layout.entry(name))),
  );
  findings.push(...results.flatMap((result) => result.findings), ...leftOver.map(noLongerIncluded));
  return { results, findings, changesOf };
}
