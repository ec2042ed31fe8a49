import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { type Scrub, scrubber } from "../contract/scrub.ts";
import { getOwnProperty } from "../formats/json-value.ts";
import type { Credential, Example, Manifest } from "../formats/types.ts";
import { isRequired, type Values } from "../launch/credentials.ts";
import { privateFolder } from "../process/temp-folders.ts";
import { isSandboxed, type ProbeOptions } from "./probe-options.ts";

/** The folders and values of one probe. They are the same in and out of the sandbox, so both record the same text. */
export interface Workspace {
  root: string;
  packageFolder: string;
  cwd: string;
  /** Gives a package an empty home and temporary folder. */
  env: Record<string, string>;
  /** A real value or a fake one for each credential that gets any. */
  values: Values;
  /** Takes this machine's paths and the real values out of a text. */
  scrub: Scrub;
}

function fakeValue(credential: Credential): string | undefined {
  const given = credential.example ?? credential.default;
  if (given !== undefined || !isRequired(credential)) return given;
  if (/(^|_)(URL|URI|ENDPOINT)$/i.test(credential.env_var)) return "https://example.invalid";
  return `fake-${credential.env_var.toLowerCase().replaceAll("_", "-")}`;
}

const BASE64_URL = /^data:[^,]*;base64,/;

/** Written before the server starts, since it could put a link in a file's place. */
function writeInputFiles(examples: Example[], folder: string): void {
  for (const [name, content] of examples.flatMap(({ files = {} }) => Object.entries(files)))
    writeFileSync(
      join(folder, basename(name)),
      content.replace(BASE64_URL, ""),
      BASE64_URL.test(content) ? "base64" : "utf8",
    );
}

export function makeWorkspace(
  { credentials = [], examples = [] }: Manifest,
  options: ProbeOptions,
  isPackage: boolean,
): Workspace {
  const root = privateFolder();
  const standIns: [string, string][] = [[root, "<probe>"]];
  const folder = (name: string, standIn = `<${name}>`) => {
    mkdirSync(join(root, name), { recursive: true });
    standIns.push([join(root, name), standIn]);
    return join(root, name);
  };
  const withInputFiles = (path: string) => {
    if (isSandboxed(options)) writeInputFiles(examples, path);
    return path;
  };
  const [home, tmp] = [folder("home"), folder("tmp")];
  const packageFolder = folder("package");
  const ownFolder = isPackage ? undefined : options.own?.folder;
  const cwd = ownFolder ?? withInputFiles(folder("cwd"));
  if (ownFolder) standIns.push([homedir(), "<home>"], [ownFolder, "<cwd>"]);

  const fakes: Record<string, string> = {};
  const recordedAs: Record<string, string> = {};
  for (const credential of credentials) {
    const { env_var: name, kind } = credential;
    const fake = kind === "path" ? withInputFiles(folder(join("folders", name), `<${name}>`)) : fakeValue(credential);
    if (fake !== undefined) fakes[name] = fake;
    if (fake !== undefined && kind !== "path") recordedAs[name] = fake;
  }
  // A real value is recorded as the fake one, which is what the registry's own probe will see.
  for (const [name, value] of Object.entries(options.env ?? {}))
    standIns.push([value, getOwnProperty(recordedAs, name) ?? `<${name}>`]);

  const windows = process.platform === "win32" && { USERPROFILE: home, TEMP: tmp, TMP: tmp };
  const env = { HOME: home, TMPDIR: tmp, LANG: "C.UTF-8", TZ: "UTC", ...windows };
  return { root, packageFolder, cwd, env, values: { ...fakes, ...options.env }, scrub: scrubber(standIns) };
}
