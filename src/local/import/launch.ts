// A configured server's launch, with the parts that depend on its client or its folder filled in.

import { existsSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { parseEnv } from "node:util";
import type { FoundServer } from "../../clients/read.ts";
import { error, FindingError } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { readTextFile } from "../../formats/files.node.ts";
import { LIMITS } from "../../formats/limits.ts";
import type { Block } from "../../launch/blocks.ts";
import { startingIn } from "../servers/custom-server.ts";
import { hasReference } from "../servers/references.ts";
import { absolutePath } from "../state/home.ts";
import type { LocalManifest } from "../state/installed.ts";

const refusal = ({ manifest }: FoundServer, why: string, fix: string): FindingError =>
  new FindingError(error("IMPORT_REFUSED", { what: `${quoted(manifest.name)} was not imported`, why, fix }));

const dependsOnProject = (found: FoundServer, text: string): FindingError =>
  refusal(
    found,
    `${quoted(text)} depends on the project that is open, and a server of the whole machine has no project.`,
    "Write the full path, or move the entry to a project's config and import that.",
  );

function refuseWhatWouldBeLost(found: FoundServer): void {
  const [reference] = found.unresolved;
  if (reference?.needs === "project") throw dependsOnProject(found, reference.text);
  if (reference?.needs === "variable")
    throw refusal(
      found,
      `Its command or folder needs ${quoted(reference.text)}, which is not set.`,
      "Export it first.",
    );
  if (reference)
    throw refusal(found, `Only its client can fill in ${quoted(reference.text)}.`, "Write the value in its place.");
  if (hasReference(JSON.stringify([found.manifest, envFileValues(found)]))) {
    const why = `Its client takes some \`\${…}\` in it for plain text. hive-mcp would read a variable or run a command there.`;
    throw refusal(found, why, "Write the value in its place, or add this server with `hive-mcp add`.");
  }
  if (found.limitingKeys.length > 0) {
    const why = `hive-mcp cannot honour its ${listed(found.limitingKeys.map(quoted))}, so the server could do more than now.`;
    throw refusal(found, why, "Leave it in the client, or take that key out if you do not need it.");
  }
}

/** The variables in the entry's `envFile`. */
export function envFileValues(found: FoundServer): Record<string, string> {
  if (!found.envFile) return {};
  const path = absolutePath(found.envFile, found.origin.folder);
  if (!existsSync(path))
    throw refusal(found, `Its "envFile", ${path}, does not exist.`, "Make that file, or take the key out.");
  return { ...parseEnv(readTextFile(path, LIMITS.toolFileBytes)) } as Record<string, string>;
}

/** A launch's words, each of which may be a path. */
export const pathWords = ({ command = "", args = [] }: Block): string[] =>
  [command, ...args].map((word) => word.replace(/^--[\w-]+=/, "")).filter((word) => word && !isAbsolute(word));

/**
 * In a user's config, a relative path starts wherever the client was opened. Tying it to the config's own folder could
 * open the whole home folder, so that is done only for a script which lies there.
 */
function inUsersConfig(found: FoundServer, manifest: LocalManifest, block: Block): LocalManifest {
  const { folder } = found.origin;
  if (block.cwd && !/^~/.test(block.cwd) && !isAbsolute(block.cwd)) throw dependsOnProject(found, block.cwd);
  if (block.cwd) return startingIn(folder, manifest);
  const isFile = (word: string) => existsSync(resolve(folder, word)) && statSync(resolve(folder, word)).isFile();
  const relative = pathWords(block).find((word) => /^\.\.?($|[/\\:])/.test(word) && !isFile(word));
  if (relative) throw dependsOnProject(found, relative);
  return pathWords(block).some(isFile) ? startingIn(folder, manifest) : manifest;
}

/** Throws a `FindingError` when the server would not run as it does in its client. */
export function importedManifest(found: FoundServer): LocalManifest {
  refuseWhatWouldBeLost(found);
  const { stdio } = found.manifest;
  if (!stdio) return found.manifest;
  const manifest = { ...found.manifest, stdio: { ...stdio, env: { ...envFileValues(found), ...stdio.env } } };
  return found.origin.scope === "user"
    ? inUsersConfig(found, manifest, stdio)
    : startingIn(found.origin.folder, manifest);
}
