import type { Manifest, Ownership } from "../formats/types.ts";
import type { PackageFacts } from "./facts.ts";
import { githubOwner, repositoryIdentity } from "./repository.ts";

/** What the package's own metadata says about who it belongs to. */
export function ownershipOf({ repository }: Pick<Manifest, "repository">, facts: PackageFacts): Ownership {
  return {
    repository_matches: facts.repository
      ? repositoryIdentity(facts.repository) === repositoryIdentity(repository)
      : null,
    provenance: facts.provenance,
  };
}

/** Whether a GitHub login is the account that holds the repository. Membership of an organisation is not seen. */
export const ownsRepository = (login: string, repository: string): boolean =>
  githubOwner(repository)?.toLowerCase() === login.toLowerCase();
