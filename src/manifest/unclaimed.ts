import type { Maintainer, Manifest, Origin } from "../formats/types.ts";

/** The maintainer of an entry that intake made: the registry's own account, until someone claims the entry. */
export const intakeMaintainer = ({ taken_by }: Origin): Maintainer => ({ name: "Registry intake", github: taken_by });

/** Whether intake made the entry and no person looks after it. Any change to `maintainer` ends that. */
export function isUnclaimed({ origin, maintainer }: Pick<Manifest, "origin" | "maintainer">): boolean {
  if (!origin) return false;
  const { name, github } = intakeMaintainer(origin);
  return maintainer.name === name && maintainer.github === github && !maintainer.email;
}

/** What each kind of evidence in an entry's `origin` says. */
export const EVIDENCE_WORDS = {
  namespace_owns_host: "its namespace owns the host",
  namespace_owns_repository: "its namespace owns the repository",
  package_names_server: "the package names this server",
  package_names_repository: "the package names the repository",
  provenance: "the package has provenance",
};
