import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";

/** A file or folder of the machine, shown at `path`. With no `source`, an empty one hides what the machine has there. */
export interface Mount {
  path: string;
  source?: string;
  isWritable?: boolean;
}

/** The Node that runs us is `node` in there, wherever it is installed. */
export const NODE_FOLDER = "/opt/node/bin";

const inEtc = (name: string): string => `/etc/${name}`;

/** Not all of /usr or /etc: checkouts live in /usr/src, and tokens in /usr/etc/npmrc. */
const SYSTEM = [
  ...["", "/usr", "/usr/local"].flatMap((prefix) =>
    ["bin", "sbin", "lib", "lib64", "libexec", "share", "include"].map((name) => `${prefix}/${name}`),
  ),
  ...["alternatives", "ld.so.cache", "ssl/certs", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust"].map(inEtc),
  ...["ssl/cert.pem", "ca-certificates", "passwd", "group", "os-release", "mime.types"].map(inEtc),
];

/** What every sandbox has, whatever it is given. */
export const SYSTEM_PATHS = [...SYSTEM, "/proc", "/dev", "/opt/node"];

function systemMount(path: string): string[] {
  if (!existsSync(path)) return [];
  const isAlias = !path.startsWith("/etc/") && lstatSync(path).isSymbolicLink();
  return isAlias ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path];
}

/** A Node such as conda's loads libraries from its own prefix. Only those are shown: the rest may be the user's. */
function nodeMounts(): string[] {
  const folder = join(process.execPath, "..", "..", "lib");
  const libraries = existsSync(folder) ? readdirSync(folder).filter((name) => /\.so\.\d+$/.test(name)) : [];
  return [
    ["--ro-bind", process.execPath, `${NODE_FOLDER}/node`],
    ...libraries.map((name) => ["--ro-bind-try", join(folder, name), join(NODE_FOLDER, "..", "lib", name)]),
  ].flat();
}

const isHiddenFolder = ({ path, source }: Mount): boolean =>
  !source && (statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? true);

function mountOptions(mount: Mount): string[] {
  const { path, source, isWritable } = mount;
  if (source) return [isWritable ? "--bind" : "--ro-bind", source, path];
  return isHiddenFolder(mount) ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
}

interface FileSystem {
  mounts: Mount[];
  /** Files that take the place of the system's own, where it has them. */
  replacements: Mount[];
  /** Empty folders in memory, and the size of each. */
  temporary: { paths: string[]; bytes?: number };
}

/** Bubblewrap's options for all that a sandbox sees. A mount of `/` takes the place of the system's folders. */
export function fileSystemOptions({ mounts, replacements, temporary }: FileSystem): string[] {
  const hasRoot = mounts.some(({ path }) => path === "/");
  const hasEtc = hasRoot || mounts.some(({ path }) => path === "/etc");
  const size = temporary.bytes ? ["--size", String(temporary.bytes)] : [];
  const system = () => [
    ["--dev", "/dev", ...SYSTEM.flatMap(systemMount), ...nodeMounts()],
    temporary.paths.flatMap((path) => [...size, "--tmpfs", path]),
  ];
  // In the machine's own /etc, a link cannot be replaced and a missing file must not be made.
  const replaced = hasEtc
    ? replacements.filter(({ path }) => existsSync(path)).map((one) => ({ ...one, path: realpathSync(one.path) }))
    : replacements;
  // A folder is mounted before what lies in it.
  const inOrder = mounts.filter(({ path }) => path !== "/").sort((a, b) => a.path.length - b.path.length);
  const readOnly = [
    ...mounts.filter((mount) => isHiddenFolder(mount) && !mount.isWritable).map(({ path }) => path),
    ...(hasRoot ? [] : ["/dev", "/"]),
  ];
  return [
    ...(hasRoot ? [["--dev-bind", "/", "/"]] : system()),
    [...inOrder, ...replaced].flatMap(mountOptions),
    ["--proc", "/proc"],
    readOnly.flatMap((path) => ["--remount-ro", path]),
  ].flat();
}
