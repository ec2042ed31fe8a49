import type { PackageFacts } from "../../ecosystems/facts.ts";
import { ownershipOf } from "../../ecosystems/ownership.ts";
import { githubOwner } from "../../ecosystems/repository.ts";
import type { Evidence, Manifest } from "../../formats/types.ts";
import type { Reason } from "./setback.ts";

// A source lets only the owner of example.com publish under `com.example/`, and only the GitHub account `octocat`
// under `io.github.octocat/`.

const namespaceOf = (source: string): string => source.replace(/\/.*/, "").toLowerCase();

/** The GitHub account that published a server, for a name such as `io.github.octocat/notes`. */
export const githubPublisher = (source: string): string | undefined =>
  /^io\.github\.([a-z0-9-]+)$/.exec(namespaceOf(source))?.[1];

/** Whether the record gives a GitHub account as the server's author that has another name than its publisher. */
export function namesOtherAuthor(source: string, { author }: Manifest): boolean {
  const publisher = githubPublisher(source) ?? namespaceOf(source).split(".")[1];
  return !!author.github && author.github.toLowerCase() !== publisher;
}

/** Whether the URL is on the namespace's domain or below it. A top-level domain such as `com` owns nothing below it. */
export function namespaceOwnsHost(source: string, url: string | undefined): boolean {
  const domain = namespaceOf(source).split(".").reverse().join(".");
  const host = URL.parse(url ?? "")?.hostname ?? "";
  return host === domain || (domain.includes(".") && host.endsWith(`.${domain}`));
}

export const remoteUrlOf = (manifest: Manifest): string | undefined => {
  const block = manifest[manifest.transport.default];
  return block && !block.command && "url" in block ? block.url : undefined;
};

/** A stranger could otherwise list their own host under a vendor's name, and collect its users' keys. */
export function foreignSignIn(source: string, manifest: Manifest): Reason | undefined {
  const url = remoteUrlOf(manifest);
  if (!url || namespaceOwnsHost(source, url)) return undefined;
  return {
    code: "INTAKE_FOREIGN_HOST",
    reason: `It wants a sign-in or a key, and the namespace ${namespaceOf(source)} does not own the host ${url.split("/")[2]}`,
    fix: "Publish it under the namespace of the host's domain, such as com.example for mcp.example.com.",
  };
}

/** `repository` is the one that the record itself names. A package trivially agrees with one that was read from it. */
export function evidenceFor(source: string, manifest: Manifest, repository?: string, facts?: PackageFacts): Evidence[] {
  const owner = githubOwner(manifest.repository)?.toLowerCase();
  const holds: Record<Evidence, unknown> = {
    namespace_owns_host: namespaceOwnsHost(source, remoteUrlOf(manifest)),
    namespace_owns_repository: owner && owner === githubPublisher(source),
    package_names_server: facts?.mcpName === source,
    package_names_repository: facts && repository && ownershipOf({ repository }, facts).repository_matches,
    provenance: facts?.provenance,
  };
  return (Object.keys(holds) as Evidence[]).filter((evidence) => holds[evidence]);
}
