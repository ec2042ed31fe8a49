import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join, relative } from "node:path";
import { type Finding, FindingError, warning } from "../../findings/finding.ts";
import { readTextFile, shownPath } from "../../formats/files.node.ts";
import { requireFolder, walkFolders } from "../folder-walk.ts";
import { dependencyFileOf } from "./dependencies.ts";
import { LANGUAGES } from "./stack.ts";

/** What is known of a project. Each fact keeps the file that shows it, nearest the root. */
export interface Project {
  folder: string;
  /** By lower-case name. */
  dependencies: Map<string, string>;
  languages: Map<string, string>;
  /** A source file, when there is one. */
  source?: string;
  hasBeads: boolean;
  /** The hosts of its git remotes, and nothing else of their addresses, which may hold a token. */
  remoteHosts: string[];
}

/** Built or copied code says nothing about what the project is written in. */
const OUTPUT_FOLDERS = ["dist", "build", "target", "out", "coverage", "deps", "_build"];

function remoteHostsOf(folder: string): string[] {
  const { stdout } = spawnSync("git", ["-C", folder, "remote", "-v"], { encoding: "utf8", timeout: 10_000 });
  const hosts = [...(stdout ?? "").matchAll(/\t(?:[\w+]+:\/\/)?(?:[^/\s]*@)?([\w.-]+)[:/]/g)];
  return [...new Set(hosts.map(([, host = ""]) => host.toLowerCase()))];
}

const unreadable = (path: string, cause: unknown): Finding =>
  warning("SUGGEST_UNREADABLE_FILE", {
    file: shownPath(path),
    what: cause instanceof FindingError ? cause.message : "The file does not parse",
    why: "Its dependencies are not taken into account.",
    fix: "Correct it, and save it as UTF-8.",
  });

export function readProject(path: string): { project: Project; findings: Finding[] } {
  const root = requireFolder(path);
  const project: Project = {
    folder: root,
    dependencies: new Map(),
    languages: new Map(),
    hasBeads: statSync(join(root, ".beads"), { throwIfNoEntry: false })?.isDirectory() ?? false,
    remoteHosts: remoteHostsOf(root),
  };
  const { files, findings } = walkFolders(root, OUTPUT_FOLDERS);
  for (const { folder, name } of files) {
    const language = Object.keys(LANGUAGES).find((id) => LANGUAGES[id]?.test(name));
    const kind = dependencyFileOf(name);
    if (!language && !kind) continue;
    const file = join(folder, name);
    const note = (facts: Map<string, string>, key: string) => facts.has(key) || facts.set(key, relative(root, file));
    if (language) project.source ??= relative(root, file);
    note(project.languages, kind?.language ?? language ?? "");
    try {
      for (const dependency of kind?.read(readTextFile(file)) ?? [])
        note(project.dependencies, dependency.toLowerCase());
    } catch (cause) {
      findings.push(unreadable(file, cause));
    }
  }
  return { project, findings };
}
