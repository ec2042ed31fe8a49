import { existsSync } from "node:fs";
import { basename, isAbsolute, join, relative, resolve, sep } from "node:path";
import { version } from "../../../package.json";
import { dataFiles } from "../../catalog/new-registry/data-files.ts";
import { isWrittenByInit, workflowFiles } from "../../catalog/new-registry/workflows.ts";
import { error, FindingError, usageError } from "../../findings/finding.ts";
import { listed } from "../../findings/text.ts";
import { readTextFile, shownPath, writeTextFile } from "../../formats/files.node.ts";
import { validate as validateSettings } from "../../formats/generated/settings.ts";
import { layout } from "../../formats/layout.ts";
import { requireRegistryRoot } from "../../formats/registry-folder.node.ts";
import { schemaFindings } from "../../formats/schema-findings.ts";
import type { Settings } from "../../formats/types.ts";
import { commandLine } from "../../launch/shell.ts";
import { indexAddress, isUrl, PUBLIC_INDEX, shownAddress } from "../../local/state/config.ts";
import type { Outcome } from "../outcome.ts";

interface Options {
  upstream?: string;
  include?: string[];
  repository?: string;
  ref?: string;
  upgrade?: boolean;
}

/** No GitHub account can have this name, so no link leads to a stranger before it is replaced. */
const UNKNOWN_OWNER = "YOUR_ORGANISATION";

/** A new repository on GitHub often has these already. */
const KEPT_IF_PRESENT = ["README.md", ".gitignore", ".gitattributes"];

/** The settings hold a relative path from the registry's root, and not from where the user stands. */
function upstreamAddress(given: string, root: string): string {
  if (given === "default") return PUBLIC_INDEX;
  if (!isUrl(given)) return isAbsolute(given) ? given : relative(root, indexAddress(given)).replaceAll(sep, "/");
  if (shownAddress(given) === given) return given;
  throw usageError(
    "The upstream's address has a password or a query, which would be committed",
    "Leave it out. Store a token with `hive-mcp config --index-url ADDRESS --index-token`.",
  );
}

function settingsFrom({ upstream, include = [], repository }: Options, root: string): Settings {
  const names = [...new Set(include.flatMap((list) => list.split(/[\s,]+/)).filter(Boolean))];
  if (Boolean(upstream) !== names.length > 0)
    throw usageError("--upstream and --include go together", "Give both, as in: --upstream default --include memory");
  const settings = {
    title: "MCP Registry",
    repository: repository ?? `${UNKNOWN_OWNER}/${basename(root).replace(/[^\w.-]/g, "-")}`,
    branch: "main",
    site_url: "https://mcp.example.com/",
    private_hosts: [],
    upstreams: upstream ? [{ index: upstreamAddress(upstream, root), include: names }] : [],
  };
  const [misfit] = schemaFindings(validateSettings, settings);
  if (misfit) throw usageError(misfit.what, misfit.fix);
  return settings;
}

function requireFree(root: string, taken: string[], fix: string): void {
  if (taken.length === 0) return;
  const what = `${shownPath(root)} already has ${listed(taken.slice(0, 3))}`;
  throw new FindingError(
    error("REGISTRY_FOLDER_IN_USE", { what, why: "Nothing was written, so nothing is lost.", fix }),
  );
}

function newFiles(root: string, ref: string, options: Options): Record<string, string> {
  const all = Object.entries({ ...dataFiles(settingsFrom(options, root)), ...workflowFiles(ref) });
  const present = all.map(([path]) => path).filter((path) => existsSync(join(root, path)));
  const taken = present.filter((path) => !KEPT_IF_PRESENT.includes(path));
  requireFree(root, taken, "Name a new folder. To write only a registry's workflows again, add --upgrade.");
  return Object.fromEntries(all.filter(([path]) => !present.includes(path)));
}

function upgradedFiles(root: string, ref: string, { upstream, include, repository }: Options): Record<string, string> {
  if (upstream ?? include ?? repository)
    throw usageError("--upgrade changes no setting", `Edit ${layout.settings} instead.`);
  requireRegistryRoot(root);
  const files = workflowFiles(ref);
  const isUsers = (path: string) => existsSync(join(root, path)) && !isWrittenByInit(readTextFile(join(root, path)));
  requireFree(root, Object.keys(files).filter(isUsers), "`registry init` did not write those. Delete or rename them.");
  return files;
}

export function run(folder: string, options: Options): Outcome {
  const root = resolve(folder);
  const ref = options.ref ?? `v${version}`;
  if (!/^\w[\w./-]*$/.test(ref)) throw usageError("--ref is not a tag or a commit", `Write it like v${version}.`);
  const files = (options.upgrade ? upgradedFiles : newFiles)(root, ref, options);
  for (const [path, text] of Object.entries(files)) writeTextFile(join(root, path), text);

  const lines = options.upgrade
    ? [`The workflows in ${shownPath(root)} now call hive-mcp ${ref}.`]
    : [
        `Wrote a registry in ${shownPath(root)}, with workflows that call hive-mcp ${ref}.`,
        `Before you publish it, set ${options.repository ? "" : '"repository" and '}"site_url" in ${layout.settings}.`,
        `Next: ${options.upstream ? commandLine("registry", "pull", "--write", "--root", folder) : commandLine("init", "--npm", "PACKAGE", "--root", folder)}`,
      ];
  return { json: { root, ref, files: Object.keys(files) }, text: () => lines.join("\n") };
}
