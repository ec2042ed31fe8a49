import { sitePaths } from "../../../src/catalog/site/paths.ts";
import { plainDocument } from "../../../src/search/documents.ts";
import { docs } from "../../data/docs.ts";
import { href } from "../../markup/links.ts";
import type { DocSection } from "../../scripts/docs-search.ts";

const SYNONYMS = [
  ["uninstall", "remove", "delete"],
  ["update", "upgrade"],
  ["secret", "credential", "password", "api key"],
  ["publish", "submit"],
  ["config", "configuration", "settings"],
];

/** What the docs' search reads: each section of each page. Only a page has a name, so it ranks above its sections. */
export function GET(): Response {
  const documents = docs.flatMap(({ name, title, headings }) =>
    headings.map(({ id, text, body }, place): DocSection => {
      const isPage = place === 0;
      return {
        ...plainDocument({ name: isPage ? name : "-", display_name: text, description: body, tags: [name] }),
        use_cases: isPage ? [name] : undefined,
        label: isPage ? title : `${title} › ${text}`,
        url: href(sitePaths.doc(name)) + (isPage ? "" : `#${id}`),
      };
    }),
  );
  return Response.json({ documents, synonyms: SYNONYMS });
}
