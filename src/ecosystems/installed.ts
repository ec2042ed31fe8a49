import type { Lock, PinnedPackage } from "../formats/types.ts";
import type { PackageCommand } from "./package-command.ts";

export interface InstallRequest {
  /** The entry's `npx`, `uvx` or `docker run` command. */
  command: PackageCommand;
  /** What to install. With no version it is the latest, and with no digest, whatever that release has. */
  pin: Pick<PinnedPackage, "resolved_at"> & Partial<Pick<PinnedPackage, "version" | "digest" | "tree_digest">>;
  /** The tree to install, with nothing resolved. It must match `pin.tree_digest`. With none, the date gives the tree. */
  lock?: Lock;
  /** Set when nobody has checked the lock. It must then fit what its own packages ask for. */
  isLockUnchecked?: boolean;
  /** A packed, unpublished release to install in place of the pinned one. It gets no lock. */
  file?: string;
  /** Made if it is absent. It may be moved afterwards, and the caller removes it after a failure. */
  folder: string;
  /** If the package has just one program, that one is taken, whatever its name. npx always does so. */
  takesOnlyProgram?: boolean;
  /** Installs in bubblewrap. */
  sandbox?: boolean;
  /** `probe.install_scripts`: runs them once the tree has been checked. In the sandbox they get no credential. */
  runScripts?: boolean;
  /** Whether scripts in the sandbox have the network. */
  allowNetwork?: boolean;
  privateHosts?: readonly string[];
}

export interface Installed {
  package: PinnedPackage;
  /** The tree that was installed, for every platform. An image has none. */
  lock?: Lock;
  /** What the runner would start, relative to the folder. An image has none. */
  program?: string;
  /** Set when the package asks for another Node than this one: the range that it asks for. */
  needsNode?: string;
}
