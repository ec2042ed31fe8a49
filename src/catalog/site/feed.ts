import { Feed } from "feed";
import { html } from "hono/html";
import { summariseChanges } from "../../contract/diff-text.ts";
import { counted, printable } from "../../findings/text.ts";
import type { IndexEntry, RegistryIndex, ToolChange } from "../../formats/types.ts";
import { inOrderOfImpact } from "../../manifest/release/diff.ts";
import { widensPermissions } from "../../manifest/release/permissions.ts";
import type { NewsItem } from "./news.ts";
import { sitePaths } from "./paths.ts";

const ITEMS = 100;
const CHANGES_AN_ITEM = 50;

/** The feed's titles and summaries are HTML, and XML has no way to write a control character or a non-character. */
const asHtml = (text: string): string => String(html`${printable(text).replace(/[\ufffe\uffff]/g, "")}`);

const markOf = (change: ToolChange): string =>
  change.bump === "major" ? " (breaking)" : widensPermissions(change) ? " (wider permissions)" : "";

/** Breaking changes come first, so they are never among those that are only counted. */
function changeList(changes: ToolChange[]): string {
  const lines = inOrderOfImpact(changes)
    .changes.slice(0, CHANGES_AN_ITEM)
    .map((change) => `${change.tool ? `${change.tool}: ` : ""}${change.text}${markOf(change)}`);
  if (changes.length > lines.length) lines.push(`and ${counted(changes.length - lines.length, "more change")}`);
  return `<ul>${lines.map((line) => `<li>${asHtml(line)}</li>`).join("")}</ul>`;
}

export function atomFeed(news: NewsItem[], { servers }: RegistryIndex, title: string, siteUrl: string): string {
  const feed = new Feed({
    id: siteUrl,
    title,
    description: "New servers, and changes to them",
    link: siteUrl,
    feedLinks: { atom: siteUrl + sitePaths.feed },
    author: { name: title },
    generator: false,
    updated: new Date(news[0]?.at ?? 0),
  });
  for (const { name, at, release } of news.slice(0, ITEMS)) {
    const { display_name, description } = servers[name] as IndexEntry;
    const page = siteUrl + sitePaths.server(name);
    const date = new Date(at);
    if (!release) {
      feed.addItem({ title: asHtml(`New: ${display_name}`), link: page, date, description: asHtml(description) });
      continue;
    }
    const { version, bump, changes } = release;
    feed.addItem({
      title: asHtml(`${display_name} ${version}: ${summariseChanges(changes)}${bump === "major" ? " (breaking)" : ""}`),
      link: `${page}#release-${version}`,
      date,
      description: changeList(changes),
    });
  }
  return feed.atom1();
}
