import { schemaUrl } from "../../formats/settings.ts";
import type { Manifest, Taxonomy } from "../../formats/types.ts";
import { toKebabCase } from "../../manifest/names.ts";
import { githubOwner } from "../../packages/repository.ts";
import type { Details, Draft } from "./draft.ts";
import { displayNameOf } from "./naming.ts";

/** These stand in for what is not yet known, so that a launch can be checked and started. They are never written. */
const PROVISIONAL = {
  name: "new-entry",
  description: "A new entry",
  maintainer: "nobody",
  repository: "https://example.com",
};

/** The package's keywords that are tags of the registry. */
export const tagsAmong = (keywords: string[] = [], taxonomy?: Taxonomy): string[] =>
  [...new Set(keywords.map(toKebabCase))].filter((word) => Object.hasOwn(taxonomy?.tags ?? {}, word)).slice(0, 5);

export function composeManifest(draft: Draft, details: Details, tools: Manifest["tools"] = []): Manifest {
  const { name, description, maintainer, repository, docsUrl, categories, tags } = { ...PROVISIONAL, ...details };
  const owner = githubOwner(repository);
  return {
    $schema: schemaUrl("manifest"),
    name,
    display_name: details.displayName ?? displayNameOf(name),
    version: "1.0.0",
    description,
    author: {
      name: details.author ?? owner ?? URL.parse(repository)?.hostname ?? name,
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
    ...(categories && { categories }),
    ...(tags && { tags }),
    tools,
  };
}
