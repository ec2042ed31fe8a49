// Turns an installed server's permissions and the user's choices into its sandbox.
import { existsSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import which from "which";
import { networkSettings } from "../../ecosystems/installer.node.ts";
import { error, FindingError } from "../../findings/finding.ts";
import { listed, quoted, truncate } from "../../findings/text.ts";
import { matchesHost } from "../../formats/host-pattern.ts";
import type { Values } from "../../launch/credentials.ts";
import { isUnder, type ResolvedPermissions, resolvePermissions } from "../../launch/permissions.ts";
import type { LaunchPlan } from "../../mcp/address.ts";
import { safeEnvironment } from "../../process/environment.ts";
import type { ProcessLaunch } from "../../process/launch.ts";
import { SANDBOX_PATH } from "../../process/sandbox.ts";
import { tell } from "../secrets/write.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { readStore } from "../servers/store.ts";
import { isPending } from "../state/folders.ts";
import { dataFolder } from "../state/home.ts";
import { packageFolder } from "../state/installation.ts";
import { writePrivateFile } from "../state/private-files.ts";
import { choicesOf, hostsIn } from "./choices.ts";
import { copyEarlierFiles } from "./earlier-files.ts";
import { mountsFor, realPathOf } from "./files.ts";
import { hostsFileBlocking, policyFor } from "./hosts.ts";
import {
  handOverStandIns,
  makeDeclaredFolders,
  missingPaths,
  parentsToMakeIn,
  settleMadePaths,
  settleWhenEnded,
} from "./missing-paths.ts";
import { copyToUsersHome, ownFoldersOf, prepareOwnFolders } from "./own-folders.ts";
import { isLinkInProject, permittedPaths } from "./permitted-paths.ts";
import { readRecord, writeRecord } from "./record.ts";
import { Refusals } from "./refusals.ts";
import { certificatesInValues, PROXY_VARIABLE, pathsInValues } from "./settings.ts";
import { confinementOf, lacksPackage, reinstallCommand } from "./status.ts";

/** Look-ups through this cache would pass the guard by. */
const NAME_CACHE = "/run/nscd";

/** When a server goes from its own home to the user's, what it has saved comes along. */
function leaveOwnHome(server: InstalledServer): void {
  const record = readRecord(server);
  if (record?.home !== "own") return;
  const { home } = ownFoldersOf(server);
  const { copied, left } = copyToUsersHome(home, record.copied);
  writeRecord(server, { home: "users" });
  if (copied.length > 0) tell(`${server.name} now uses your home, which has a copy of what it saved in ${home}.`);
  if (left.length > 0)
    tell(`${server.name} now uses your ${truncate(listed(left), 500)}. What it saved there stays in ${home}.`);
}

/** Notes which home the server now has. When it first gets its own, what it has saved comes along. Gives its kept paths. */
function settleHome(server: InstalledServer, permitted: string[]): string[] {
  const record = readRecord(server);
  const home = isUnder(homedir(), permitted) ? "users" : "own";
  if (home === "users") leaveOwnHome(server);
  const inSettings = pathsInValues(server).filter((path) => !isLinkInProject(path, server.project));
  // During an update, the store still has the release that ran before. An earlier update may have been given up.
  const stored = () => readStore(server.project).get(server.name);
  const replacesUnconfined = isPending(server.folder) && !stored()?.manifest.permissions;
  if (record?.home === home && !replacesUnconfined)
    return inSettings.filter((path) => record.kept_paths?.includes(path));

  const earlier = home === "own" ? stored() : undefined;
  const hasRun = earlier?.kind === "registry" && earlier.manifest.name === server.manifest.name;
  const kept = hasRun ? pathsInValues(earlier).filter((path) => existsSync(path)) : [];
  const ownHome = ownFoldersOf(server).home;
  const copied = hasRun ? copyEarlierFiles(earlier, ownHome, [...permitted, ...kept]) : [];
  writeRecord(server, { home, kept_paths: kept, copied: { paths: copied, at: Date.now() } });
  if (copied.length > 0)
    tell(`${server.name} is now confined. Its own home, ${ownHome}, has a copy of ${listed(copied)}.`);
  return inSettings.filter((path) => kept.includes(path));
}

/** The package's programs and the system's. The rest of the user's PATH is not in the sandbox. */
const pathFor = ({ command }: ProcessLaunch): string =>
  [...(isAbsolute(command) ? [dirname(command)] : []), SANDBOX_PATH].join(delimiter);

/** The command as the sandbox finds it, and the files that it needs there. Only a package brings all of its own. */
function programOf(server: InstalledServer, { command, env }: ProcessLaunch) {
  const { folder, manifest, transport } = server;
  const certificates = [...networkSettings().files, ...certificatesInValues(server, env)];
  if (isUnder(command, [packageFolder(folder)])) return { command, needed: certificates };
  const found = command === "node" ? null : which.sync(command, { nothrow: true, path: env.PATH });
  const program = found && realPathOf(found);
  const script = manifest[transport]?.args?.find((arg) => /^\/.*\.([cm]?[jt]s|py|sh)$/.test(arg));
  return { command: program || command, needed: [...certificates, program || [], script ?? []].flat() };
}

function confine(server: InstalledServer, permissions: ResolvedPermissions, launch: ProcessLaunch) {
  const cwd = launch.cwd ?? process.cwd();
  const { hosts, blocked, files } = permissions;
  const allowed = choicesOf(server)
    .allow_hosts.flatMap(hostsIn)
    .map((rule) => ({ ...rule, isUsersChoice: true }));
  const policy = hosts === "any" ? undefined : policyFor(hosts, allowed, blocked);

  const declared = permittedPaths(server, files, cwd);
  const permitted = [...declared, ...settleHome(server, declared)];
  const hasAllFiles = permitted.includes("/");
  const { command, needed } = hasAllFiles ? { command: launch.command, needed: [] } : programOf(server, launch);
  const own = ownFoldersOf(server);
  const hidden = policy ? [NAME_CACHE] : [];
  const findMounts = () => {
    const missing = missingPaths(server, permitted);
    const parents = parentsToMakeIn(permitted, missing);
    const places = { permitted, needed, hidden, packageFolder: packageFolder(server.folder), cwd, parents, own };
    return { mounts: mountsFor(places), missing, parents };
  };
  handOverStandIns(server, permitted);
  makeDeclaredFolders(files, missingPaths(server, permitted));
  // A hub that was killed has left what its server made.
  const before = findMounts();
  settleMadePaths(server, before.mounts, before.missing);
  const { mounts, missing, parents } = before.missing.some(existsSync) ? findMounts() : before;
  prepareOwnFolders(mounts, Object.values(own), [cwd, ...parents], permitted);

  const unwanted = blocked.map(({ host }) => host).filter((host) => !allowed.some((rule) => matchesHost(rule, host)));
  if (!policy && unwanted.length > 0) {
    const source = join(dataFolder(server), "hosts");
    writePrivateFile(source, hostsFileBlocking(unwanted));
    mounts.push({ path: "/etc/hosts", source });
  }

  // The guard takes each connection to the proxy itself.
  const inherited = Object.entries(safeEnvironment()).filter(([name]) => !(policy && /_proxy$/i.test(name)));
  const isUsersProxy = ([name]: [string, string]) =>
    policy && PROXY_VARIABLE.test(name) && Object.hasOwn(server.overrides.env, name);
  const proxyVariables = Object.fromEntries(Object.entries(launch.env).filter(isUsersProxy));
  const env = {
    ...Object.fromEntries(inherited),
    HOME: homedir(),
    ...Object.fromEntries(Object.entries(launch.env).filter((variable) => !isUsersProxy(variable))),
    ...(!hasAllFiles && { PATH: pathFor(launch) }),
  };
  const refusals = Refusals.begin(server, { policy, blocked, mounts, own: Object.values(own), cwd });
  const { onLookup, onRefusal } = refusals;
  const network = policy ? { ...policy, proxyVariables, onLookup, onRefusal } : "machine";
  const onEnd = missing.length > 0 ? settleWhenEnded(server, mounts, missing) : undefined;
  return {
    process: { ...launch, command, env, cwd },
    sandbox: { mounts, network, caps: "none", hostname: hostname(), onEnd },
  } as const;
}

/** How a server's process is confined, or undefined if it is not. `values` has its secrets filled in. */
export async function confinerOf(server: InstalledServer, values: Values): Promise<LaunchPlan["confine"]> {
  const permissions = resolvePermissions(server.manifest, values);
  if (!permissions || !(await confinementOf(server))?.confined) {
    leaveOwnHome(server);
    handOverStandIns(server, ["/"]);
    return undefined;
  }
  if (lacksPackage(server))
    throw new FindingError(
      error("SERVER_RUNTIME_MISSING", {
        what: `The package of ${quoted(server.name)} is not installed`,
        why: "It is confined, and so cannot fetch its package as it starts.",
        fix: reinstallCommand(server),
      }),
    );
  return (launch) => confine(server, permissions, launch);
}
