import { githubOwner } from "../../ecosystems/repository.ts";
import { schemaUrl } from "../../formats/settings.ts";
import type { Manifest, Taxonomy } from "../../formats/types.ts";
import { toKebabCase } from "../../manifest/names.ts";
import type { Details, Draft } from "./draft.ts";
import { displayNameOf } from "./naming.ts";

/**
 * Placeholders for unknown details. They name no real account, because a real login could be a stranger's, who would
 * then own the entry.
 */
const PLACEHOLDERS = {
  name: "new-entry",
  description: "A new entry",
  maintainer: "you@example.com",
  repository: "https://example.com",
};

/** The package's keywords that are tags of the registry. */
export const tagsAmong = (keywords: string[] = [], taxonomy?: Taxonomy): string[] =>
  [...new Set(keywords.map(toKebabCase))].filter((word) => Object.hasOwn(taxonomy?.tags ?? {}, word)).slice(0, 5);

/** The author's name: the account on a code host, and the site's name elsewhere. */
function makerOf(repository = ""): string | undefined {
  const url = URL.parse(repository);
  const isCodeHost = /^(www\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)$/.test(url?.hostname ?? "");
  return (isCodeHost && url?.pathname.split("/")[1]) || url?.hostname;
}

export function composeManifest(draft: Draft, details: Details, tools: Manifest["tools"] = []): Manifest {
  const { name, description, maintainer, repository, docsUrl, categories, tags } = { ...PLACEHOLDERS, ...details };
  const owner = githubOwner(repository);
  const displayName = details.displayName ?? displayNameOf(name);
  return {
    $schema: schemaUrl("manifest"),
    name,
    display_name: displayName,
    version: "1.0.0",
    description,
    author: {
      name: details.author ?? makerOf(details.repository) ?? displayName,
      ...(owner && { github: owner }),
    },
    maintainer: /.@/.test(maintainer) ? { email: maintainer } : { github: maintainer.replace(/^@/, "") },
    repository,
    license: details.license ?? "NOASSERTION",
    status: "community",
    ...(docsUrl && !docsUrl.endsWith("#readme") && docsUrl !== repository && { docs_url: docsUrl }),
    ...(draft.deprecated && { deprecated: true }),
    transport: { supported: [draft.transport], default: draft.transport },
    ...(draft.install && { install: draft.install }),
    [draft.transport]: draft.block,
    ...(draft.auth && { auth: draft.auth }),
    ...(draft.prerequisites && { prerequisites: draft.prerequisites }),
    ...(draft.credentials.length > 0 && { credentials: draft.credentials }),
    ...(draft.permissions && { permissions: draft.permissions }),
    ...(categories && { categories }),
    ...(tags && { tags }),
    tools,
  };
}
