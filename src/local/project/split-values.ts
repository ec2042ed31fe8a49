// Which of the values given to `install --project` go in the committed file, and which stay on this machine.
import { isAbsolute, relative, sep } from "node:path";
import { error, FindingError } from "../../findings/finding.ts";
import { realPath } from "../../formats/files.node.ts";
import type { Credential, ProjectServer } from "../../formats/types.ts";
import { isSecret } from "../../launch/credentials.ts";
import { holdsSecret } from "../servers/plain-secrets.ts";
import { PROJECT_REFERENCE, startsWithReference, variablesIn } from "../servers/references.ts";
import { looksSecret } from "../servers/secrets.ts";
import type { Settings } from "../servers/settings.ts";
import { absolutePath } from "../state/home.ts";

/** A path as every clone of the project can use it, or undefined if it is outside the project. */
function inProject(folder: string, path: string): string | undefined {
  const inside = relative(folder, realPath(absolutePath(path)));
  if (inside.split(sep)[0] === ".." || isAbsolute(inside)) return undefined;
  return [PROJECT_REFERENCE, ...(inside ? inside.split(sep) : [])].join("/");
}

/** The text to commit for a value. Undefined for a secret, and for a path that only this machine has. */
function sharedForm(folder: string, name: string, value: string, credential?: Credential): string | undefined {
  if (variablesIn(value).length > 0) return value;
  if (credential?.kind === "path" || isAbsolute(value))
    return startsWithReference(value) ? value : inProject(folder, value);
  const isHidden = credential ? isSecret(credential) || looksSecret([value]) : looksSecret([`${name}=${value}`, value]);
  return isHidden ? undefined : value;
}

export function splitValues(
  folder: string,
  settings: Settings,
  credentials: Credential[] = [],
): { shared: Pick<ProjectServer, "set" | "headers">; local: Settings } {
  const shared: Record<"set" | "headers", Record<string, string>> = { set: {}, headers: {} };
  const local: Settings = { ...settings, env: {}, headers: {} };
  for (const [name, value] of Object.entries(settings.env)) {
    const credential = credentials.find(({ env_var }) => env_var === name);
    const text = settings.secrets?.includes(name) ? undefined : sharedForm(folder, name, value, credential);
    if (text === undefined) local.env[name] = value;
    else shared.set[name] = text;
  }
  // A header is most often a credential, so only one that refers to a variable is shared.
  for (const [name, value] of Object.entries(settings.headers))
    (variablesIn(value).length > 0 ? shared : local).headers[name] = value;
  return { shared, local };
}

export function sharedArguments(folder: string, args: string[]): string[] {
  if (!holdsSecret(args)) return args.map((word) => (isAbsolute(word) && inProject(folder, word)) || word);
  throw new FindingError(
    error("PROJECT_SECRET_IN_FILE", {
      what: "An argument looks like a secret",
      why: "It would be written in mcp_registry.json, which is committed.",
      fix: `Export it, and write '\${env:NAME}' in its place.`,
    }),
  );
}
