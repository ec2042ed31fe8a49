import { withCredentials } from "../../catalog/init/credentials.ts";
import type { Draft } from "../../catalog/init/draft.ts";
import { draftFromCommand, runnerCommand } from "../../catalog/init/launches.ts";
import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { packageCommandOf } from "../../ecosystems/package-command.ts";
import { formatPackageSpec } from "../../ecosystems/package-spec.ts";
import { usageError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { requireServer } from "../servers/find.ts";
import { isUnlisted } from "../servers/servers.ts";
import { packageOfRelease } from "./source.ts";

/** A new entry for an installed, unlisted server: its version, its arguments, and a credential for each of its values. */
export function draftFromInstalled(name: string): Draft {
  const server = requireServer(name);
  if (!isUnlisted(server))
    throw usageError(
      `${quoted(name)} was not installed as an unlisted package`,
      "Name one that `hive-mcp list` shows as unlisted, or describe the server with the other flags.",
    );
  const spec = packageOfRelease(server.release);
  const program = packageCommandOf(server.manifest.stdio)?.executable;
  const { packageFlag } = ADAPTERS[spec.ecosystem].runner;
  const words = program && packageFlag ? [packageFlag, formatPackageSpec(spec), program] : [formatPackageSpec(spec)];
  const draft = draftFromCommand(runnerCommand(spec.ecosystem, [...words, ...(server.args ?? [])]));
  return { ...withCredentials(draft, {}, Object.keys(server.overrides.env)), values: { ...server.values } };
}
