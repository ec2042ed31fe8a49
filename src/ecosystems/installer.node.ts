import { existsSync, realpathSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { error, FindingError } from "../findings/finding.ts";
import { errorCode } from "../formats/files.node.ts";
import { callersVariables, NETWORK_SETTINGS, safeEnvironment } from "../process/environment.ts";
import type { ProcessLaunch } from "../process/launch.ts";
import { describeExit, spawnTree } from "../process/process-tree.ts";
import { type Sandbox, spawnSandboxed } from "../process/sandbox.ts";
import { keepTail } from "../process/tail.ts";
import { adapterOfRunner, softwareProviding } from "./adapters.ts";

const TIMEOUT_MINUTES = 10;

/** What npm, uv and docker print when the fault is this machine's or the package registry's. */
const OUTAGE =
  /code (E(5\d\d|429|401|403)|ECONN\w+|ENOTFOUND|EAI_AGAIN|E\w*TIME(D)?OUT|E(NET|HOST)UNREACH|ENOSPC|ENOTCACHED|\w*CERT\w*|UNABLE_TO_\w+|FETCH_ERROR)\b|error sending request|Request failed after|status server error|Too ?Many ?Requests|401 Unauthorized|No space left|dial tcp|TLS handshake|unexpected HTTP status: 5|No interpreter found/i;

export function toolMissing(tool: string, detail?: string): FindingError {
  const why = "The package cannot be installed without it.";
  const what = `${tool} is not available on this machine`;
  const remedy = adapterOfRunner(tool)?.runsInContainer ? "start its engine" : "put it on the PATH";
  const fix = `Install ${softwareProviding(tool.replace(/\.exe$/, "")) ?? tool}, and ${remedy}.`;
  return new FindingError(error("INSTALL_TOOL_MISSING", { what, why, detail, fix }));
}

export function unavailable(
  what: string,
  detail?: string,
  fix = "Check the network and the package registry's settings, then try again.",
): FindingError {
  return new FindingError(
    error("INSTALL_UNAVAILABLE", { what, why: "That says nothing about the package.", detail, fix }),
  );
}

export function digestMismatch(release: string, recorded: string, found: string): FindingError {
  return new FindingError(
    error("INSTALL_DIGEST_MISMATCH", {
      what: `${release} has the digest ${found}, and the record says ${recorded}`,
      why: "It is not the code that was checked, so it was not started.",
      fix: "Check which package registry is in use. If it is the right one, tell the entry's maintainer.",
    }),
  );
}

export function wrongPackageFile(file: string, fault: string, packCommand: string): FindingError {
  const why = "It must be a release of the package that the manifest starts.";
  const fix = `Give the file that \`${packCommand}\` writes for that package.`;
  return new FindingError(error("INSTALL_FAILED", { what: `${basename(file)} ${fault}`, why, fix }));
}

export function noProgram(what: string, fix: string): FindingError {
  return new FindingError(error("INSTALL_NO_PROGRAM", { what, why: "There is nothing of the package's to run.", fix }));
}

/** The real file behind a tool's name, which the sandbox must be shown. */
export function realProgram(tool: string, firstFolders: string[] = []): string {
  const folders = [...firstFolders, ...(process.env.PATH ?? "").split(delimiter)];
  const found = folders.map((folder) => join(folder, tool)).find((path) => existsSync(path));
  if (!found) throw toolMissing(tool);
  return realpathSync(found);
}

/** The user's proxy and certificates, with the files that those name. */
export function networkSettings(): { env: Record<string, string>; files: string[] } {
  const env = callersVariables(NETWORK_SETTINGS);
  return { env, files: Object.values(env).filter((value) => value.startsWith("/") && existsSync(value)) };
}

/** Runs one step of installing `subject`, and gives the end of its stdout. A failure says whose fault it is. */
export async function runInstaller(subject: string, launch: ProcessLaunch, sandbox?: Sandbox): Promise<string> {
  const tree = sandbox
    ? spawnSandboxed(launch, sandbox)
    : spawnTree({
        ...launch,
        env: { ...safeEnvironment(adapterOfRunner(launch.command)?.runner.settings), ...launch.env },
      });
  tree.child.stdin.end();
  const [stdout, stderr] = [keepTail(tree.child.stdout), keepTail(tree.child.stderr)];
  const overdue = new Error(`it took more than ${TIMEOUT_MINUTES} minutes`);
  const timer = setTimeout(tree.kill, TIMEOUT_MINUTES * 60_000, overdue);
  const exit = await tree.exited;
  clearTimeout(timer);
  if (exit.code === 0) return stdout();
  if (errorCode(exit.error) === "ENOENT") throw toolMissing(launch.command);

  const detail = stderr()
    .replace(/^npm (warn|notice|error A complete log|error Log files).*\n?/gm, "")
    .replace(/(?<=:\/\/)[^/\s@]+@/g, "***@");
  const what = `${subject} could not be installed: the installer ${describeExit(exit)}`;
  if (exit.error === overdue || detail.startsWith("bwrap:") || OUTAGE.test(detail)) throw unavailable(what, detail);
  const fix =
    "Check the name and the version, and that the package and its dependencies are published (as wheels, on PyPI).";
  throw new FindingError(error("INSTALL_FAILED", { what, why: "Nobody can run it.", detail, fix }));
}

export const unfitLock = (what: string, detail?: string): FindingError =>
  new FindingError(
    error("PROJECT_LOCK_INVALID", {
      what,
      why: "A lock that does not fit its own packages could bring in any code, so nothing was installed.",
      detail,
      fix: "Find out who changed the lock. To resolve the tree again, delete the server from the lock and run `hive-mcp sync`.",
    }),
  );
