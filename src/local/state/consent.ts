import { rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ProjectServer } from "../../formats/types.ts";
import type { ToolRules } from "../../selection/rules.ts";
import { fileNameOf, storePath } from "./home.ts";
import { readVersionedFile, writeVersionedFile } from "./private-files.ts";

/** What the user has decided about a server's variables. It outlasts each update, whether we or Hive make it. */
export interface VariableConsent {
  /** Those that it may get from the user's environment. */
  allowedEnv: string[];
  /** Those whose values are secret, whatever a later release says. */
  secrets: string[];
}

/** What a user or a project permits a server beyond its entry's `permissions`. */
export type ConfinementChoices = Pick<ProjectServer, "confine" | "allow_hosts" | "allow_paths">;

/** The user's other choices are kept with it, so that they outlast an update too. */
type StoredConsent = VariableConsent & { rules?: ToolRules; prefix?: string; confinement?: ConfinementChoices };

export const consentFolder = (project?: string): string => storePath(project, "consent");

const pathOf = (server: string, project?: string): string => join(consentFolder(project), `${fileNameOf(server)}.json`);

export function readConsent(server: string, project?: string): StoredConsent | undefined {
  const stored = readVersionedFile<{
    allowed_env?: string[];
    secrets?: string[];
    tool_rules?: ToolRules;
    prefix?: string;
    confinement?: ConfinementChoices;
  }>(pathOf(server, project));
  return (
    stored && {
      allowedEnv: stored.allowed_env ?? [],
      secrets: stored.secrets ?? [],
      rules: stored.tool_rules,
      prefix: stored.prefix,
      confinement: stored.confinement,
    }
  );
}

/** Call it under the lock. */
export function writeConsent(
  server: string,
  { allowedEnv, secrets, rules, prefix, confinement }: StoredConsent,
  project?: string,
): void {
  if (isDeepStrictEqual(readConsent(server, project), { allowedEnv, secrets, rules, prefix, confinement })) return;
  writeVersionedFile(pathOf(server, project), {
    allowed_env: allowedEnv,
    secrets,
    tool_rules: rules,
    prefix,
    confinement,
  });
}

export const removeConsent = (server: string, project?: string): void =>
  rmSync(pathOf(server, project), { force: true });
