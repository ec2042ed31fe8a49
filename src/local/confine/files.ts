// Which files a confined server sees, and where.
import { existsSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { isUnder } from "../../launch/permissions.ts";
import { type Mount, SYSTEM_PATHS } from "../../process/mounts.ts";
import { hiveHome, statePath } from "../state/home.ts";

/** The time zone, fonts and names of ports. Some servers derive the key to their saved data from the machine's id. */
const SETTINGS = ["/etc/localtime", "/etc/fonts", "/etc/services", "/etc/protocols", "/etc/machine-id"];

const MAX_NAME_BYTES = 255;

export const realPathOf = (path: string): string | undefined => {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
};

/** Whether a folder is the user's home or holds it. A client that is started from a menu works in such a folder. */
export const holdsHome = (folder: string): boolean =>
  isUnder(homedir(), [folder]) || isUnder(realPathOf(homedir()) ?? homedir(), [realPathOf(folder) ?? folder]);

/** Hive's folder, the keychain, and the session's services, through which a program could ask for the keychain. */
function hiddenPaths(): string[] {
  const runtimeFolders = [`/run/user/${process.getuid?.()}`, process.env.XDG_RUNTIME_DIR ?? []].flat();
  const paths = [
    hiveHome(),
    statePath(),
    ...runtimeFolders.flatMap((folder) => ["bus", "keyring", "systemd"].map((name) => join(folder, name))),
    /\bpath=([^,;]+)/.exec(process.env.DBUS_SESSION_BUS_ADDRESS ?? "")?.[1] ?? [],
    ...["keyrings", "kwalletd"].map((name) => join(homedir(), ".local", "share", name)),
  ];
  return [...new Set(paths.flat().flatMap((path) => realPathOf(path) ?? []))];
}

/** A folder of Hive's, such as an agent's, can be permitted by name. Our own state and the keychain cannot. */
export function isOutOfReach(realPath: string): boolean {
  const [hive, hidden] = [realPathOf(hiveHome()), hiddenPaths()];
  return (
    realPath === hive ||
    isUnder(
      realPath,
      hidden.filter((path) => path !== hive),
    )
  );
}

export const outermost = (paths: string[]): string[] =>
  [...new Set(paths)].filter((path) => !paths.some((other) => other !== path && isUnder(path, [other])));

/** The permitted paths that exist, and a mask over each hidden path that they hold. */
function permittedMounts(paths: string[], alsoHidden: string[]): Mount[] {
  // A path inside another is left to that one, since the server could turn it into a link to anywhere.
  const sources = new Map(
    outermost(paths.filter((path) => !isUnder(path, [hiveHome()])))
      .concat(outermost(paths.filter((path) => isUnder(path, [hiveHome()]))))
      .flatMap((path) => {
        const source = realPathOf(path);
        return source && !isOutOfReach(source) ? [[source, source] as const, [path, source] as const] : [];
      }),
  );
  const hidden = outermost([...hiddenPaths(), ...alsoHidden.flatMap((path) => realPathOf(path) ?? [])]);
  return [...sources].flatMap(([path, source]) => [
    { path, source, isWritable: true },
    ...hidden.filter((one) => isUnder(one, [source])).map((one) => ({ path: join(path, relative(source, one)) })),
  ]);
}

/** The Python that a virtual environment links to. The server can change that link, so it must lead to a real Python. */
function pythonMounts(packageFolder: string): Mount[] {
  const link = join(packageFolder, "venv", "bin", "python");
  const program = realPathOf(link);
  const library = program && realPathOf(join(program, "..", "..", "lib"));
  if (!program || !library || dirname(library) !== dirname(dirname(program))) return [];
  if (!readdirSync(library).some((name) => /^(python|pypy)/.test(name) && existsSync(join(library, name, "os.py"))))
    return [];
  const named = resolve(dirname(link), readlinkSync(link));
  return [...new Set([program, named])].flatMap((path) => [
    { path, source: program },
    { path: join(path, "..", "..", "lib"), source: library },
  ]);
}

/** An installed package, in which a server may save its data, and the Python that it needs. */
export function packageMounts(folder: string): Mount[] {
  const source = realPathOf(folder);
  const python = pythonMounts(folder).filter(({ path }) => !isUnder(path, SYSTEM_PATHS));
  return source ? [{ path: folder, source, isWritable: true }, ...python] : [];
}

export interface Places {
  /** Absolute paths. They need not exist. */
  permitted: string[];
  /** Files of the machine that it needs to run, such as certificates. */
  needed: string[];
  /** More paths that a permitted folder must not show. */
  hidden: string[];
  packageFolder: string;
  cwd: string;
  /** Folders that are not permitted, but in which it must be able to make something. */
  parents: string[];
  /** What stands in for the user's home, for a working folder that is not permitted, and for each of `parents`. */
  own: { home: string; work: string; other: string };
}

/** The mount through which a path is seen: the innermost one. */
export const mountAt = (mounts: Mount[], path: string): Mount | undefined =>
  mounts.filter((mount) => isUnder(path, [mount.path])).sort((a, b) => b.path.length - a.path.length)[0];

export function mountsFor({ permitted, needed, hidden, packageFolder, cwd, parents, own }: Places): Mount[] {
  const mounts = permittedMounts(permitted, hidden);
  const isShown = (path: string) => isUnder(path, SYSTEM_PATHS) || mountAt(mounts, path)?.source !== undefined;
  const program = [...SETTINGS, ...needed].flatMap((path) => (existsSync(path) ? { path, source: path } : []));
  mounts.push(...[...program, ...packageMounts(packageFolder)].filter(({ path }) => !isShown(path)));
  if (!isShown(homedir()) && homedir() !== "/") mounts.push({ path: homedir(), source: own.home, isWritable: true });

  const holdsSystemFolder = (folder: string) => SYSTEM_PATHS.some((path) => isUnder(path, [folder]));
  const isShared = holdsSystemFolder(cwd) || ["/tmp", tmpdir(), homedir()].some((path) => isUnder(path, [cwd]));
  if (!isShown(cwd) && !isShared) mounts.push({ path: cwd, source: own.work, isWritable: true });
  // No stand-in lies in another, where a running server could put a link in its place.
  for (const path of new Set(parents.filter((parent) => !isShown(parent) && !holdsSystemFolder(parent)))) {
    const name = path.replace(/[%/]/g, encodeURIComponent);
    if (Buffer.byteLength(name) <= MAX_NAME_BYTES)
      mounts.push({ path, source: join(own.other, name), isWritable: true });
  }
  if (!isShown(tmpdir()) && tmpdir() !== "/tmp" && !holdsHome(tmpdir()))
    mounts.push({ path: tmpdir(), isWritable: true });
  return mounts;
}
