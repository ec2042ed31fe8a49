import { realpathSync } from "node:fs";
import { type CredentialFlags, withCredentials } from "../../catalog/init/credentials.ts";
import { type Details, type Draft, firstKnown } from "../../catalog/init/draft.ts";
import { initEntry, type NewEntry } from "../../catalog/init/init.ts";
import { draftFromCommand, draftFromPackage } from "../../catalog/init/launches.ts";
import { draftFromUrl } from "../../catalog/init/remote.ts";
import { draftFromServerJson } from "../../catalog/init/server-json.ts";
import { INIT_ECOSYSTEMS } from "../../ecosystems/adapters.ts";
import type { Ecosystem } from "../../ecosystems/package-spec.ts";
import { FindingError, usageError } from "../../findings/finding.ts";
import { counted, listed } from "../../findings/text.ts";
import { shownPath } from "../../formats/files.node.ts";
import { findRegistryRoot, requireRegistryRoot } from "../../formats/registry-folder.node.ts";
import { commandLine } from "../../launch/shell.ts";
import { draftFromInstalled } from "../../local/unlisted/submission.ts";
import { type Outcome, progress, withFindings } from "../outcome.ts";
import { parseVariable } from "./test.ts";

export interface Source extends Partial<Record<Ecosystem, string>> {
  serverUrl?: string;
  from?: string;
  installed?: string;
}

interface Options extends Source, CredentialFlags, Omit<Details, "categories" | "tags"> {
  header?: string[];
  env?: string[];
  category?: string[];
  tag?: string[];
  sandbox?: boolean;
  timeout?: number;
  root?: string;
}

const PACKAGE_FLAGS = INIT_ECOSYSTEMS.map((ecosystem) => `--${ecosystem} PACKAGE`).join(", ");
const SOURCES = `${PACKAGE_FLAGS}, --server-url URL, --from server.json, --installed NAME or -- COMMAND`;

const sourcesIn = (source: Source) =>
  [...INIT_ECOSYSTEMS.map((ecosystem) => source[ecosystem]), source.serverUrl, source.from, source.installed].filter(
    (one) => one !== undefined,
  );

function draftOf(words: string[], options: Options): Draft {
  const { serverUrl, from, installed, header } = options;
  const [command, ...args] = words;
  if (sourcesIn(options).length > 1 || (command && (serverUrl ?? from ?? installed) !== undefined))
    throw usageError("More than one server is named", `Give one of ${SOURCES}.`);
  if (serverUrl !== undefined) return draftFromUrl(serverUrl, header);
  if (header) throw usageError("--header goes only with --server-url", "Declare a variable with --credential NAME.");
  for (const ecosystem of INIT_ECOSYSTEMS) {
    const spec = options[ecosystem];
    if (spec !== undefined) return draftFromPackage(ecosystem, spec, words);
  }
  if (installed !== undefined) return draftFromInstalled(installed);
  if (from !== undefined) return draftFromServerJson(from);
  if (command) return draftFromCommand({ command, args });
  throw usageError("No server is named", `Give ${SOURCES}.`);
}

function closing({ folder, files, contract }: NewEntry): string {
  const pin = contract?.package;
  const seen = contract && `${counted(contract.tools.length, "tool")}${pin ? ` of ${pin.name} ${pin.version}` : ""}`;
  return [
    `Wrote ${listed(files)}${seen ? `, with ${seen}` : ""}.`,
    'Read the manifest: improve its description, and set "security_sensitive" and "untrusted_output" where they apply.',
    `Then check it: ${commandLine("validate", shownPath(folder))}`,
  ].join("\n");
}

async function init(typed: string[], options: Options): Promise<NewEntry> {
  const root = options.root === undefined ? findRegistryRoot(".") : requireRegistryRoot(options.root);
  const env = Object.fromEntries((options.env ?? []).map(parseVariable));
  const prompts = process.stdin.isTTY && process.stderr.isTTY ? await import("./init-prompts.ts") : undefined;
  const isUnnamed = typed.length + sourcesIn(options).length === 0;
  const { words, source } = prompts && isUnnamed ? await prompts.askForSource() : { words: typed, source: {} };
  const { name, displayName, description, author, maintainer, repository, license, category, tag } = options;
  const given = { name, displayName, description, author, maintainer, repository, license };
  return initEntry(withCredentials(draftOf(words, { ...options, ...source }), options, Object.keys(env)), {
    root,
    given: firstKnown(given, { categories: category, tags: tag }),
    asker: prompts?.terminalAsker,
    probe: {
      now: new Date(),
      own: { folder: realpathSync("."), sandbox: options.sandbox },
      timeoutMs: options.timeout && options.timeout * 1000,
      env,
      onProgress: progress,
    },
  });
}

export async function run(words: string[], options: Options): Promise<Outcome> {
  try {
    const entry = await init(words, options);
    return withFindings(entry.findings, { files: entry.files }, () => closing(entry));
  } catch (cause) {
    if (!(cause instanceof FindingError) || cause.findings.some(({ code }) => code === "USAGE")) throw cause;
    return withFindings(cause.findings, { files: [] }, () => "Nothing was written.");
  }
}
