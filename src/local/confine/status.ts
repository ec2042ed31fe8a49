import { packageCommandOf, startsContainer } from "../../ecosystems/package-command.ts";
import { commandLine } from "../../launch/shell.ts";
import { type InstalledServer, runnableManifest } from "../servers/servers.ts";
import { choicesOf } from "./choices.ts";
import { readRecord } from "./record.ts";

export type Confinement =
  | { confined: true }
  | {
      confined: false;
      reason: string;
      /** What would confine it. Only set where its entry declares `permissions`. */
      fix?: string;
    };

/** A launch that still goes through npx or uvx needs the package registry and the user's cache. */
export const lacksPackage = (server: InstalledServer): boolean =>
  packageCommandOf(runnableManifest(server)[server.transport]) !== undefined;

export const reinstallCommand = ({ name, manifest, project }: InstalledServer): string =>
  project
    ? commandLine("install", name, "--project", "--force")
    : commandLine("install", manifest.name, ...(name === manifest.name ? [] : ["--as", name]), "--force");

const notConfined = (reason: string, fix?: string): Confinement => ({ confined: false, reason, ...(fix && { fix }) });

/**
 * Whether our own starts of a server go into the sandbox. Undefined for a remote server, of which nothing runs here.
 * The machine is tried only for a server that has never been confined, and a passing error leaves the answer at yes.
 */
export async function confinementOf(server: InstalledServer): Promise<Confinement | undefined> {
  const { name, manifest, transport, kind } = server;
  const block = manifest[transport];
  if (!block?.command || kind === "damaged") return undefined;
  if (!manifest.permissions) return notConfined("it declares no permissions");
  if (!choicesOf(server).confine)
    return notConfined("confinement is turned off for it", commandLine("config", name, "--confine"));
  if (startsContainer(block)) return notConfined("it runs in a container of its own");
  if (process.platform !== "linux") return notConfined("only Linux has the sandbox");
  if (readRecord(server)) return { confined: true };

  const { HOW_TO_GET_A_SANDBOX, isLastingProblem, sandboxProblem } = await import("../../process/sandbox.ts");
  const problem = await sandboxProblem("guarded");
  if (problem && isLastingProblem(problem))
    return notConfined(`no sandbox can be made on this machine (${problem.split("\n")[0]})`, HOW_TO_GET_A_SANDBOX);
  // A server that is only planned has no time yet, and gets its package as it is installed.
  if (server.installedAt && lacksPackage(server))
    return notConfined("hive-mcp has not installed its package", reinstallCommand(server));
  return { confined: true };
}

/** "confined", or "not confined: REASON" */
export const describeConfinement = (confinement: Confinement): string =>
  confinement.confined ? "confined" : `not confined: ${confinement.reason}`;

/** For `--json`. A remote server has null. */
export const confinementFields = (confinement: Confinement | undefined) => ({
  confined: confinement?.confined ?? null,
  ...(confinement?.confined === false && { not_confined_reason: confinement.reason }),
});
