import { html } from "hono/html";
import { type SiteFile, sitePaths } from "./paths.ts";

/** The protocol's limit for one file. */
const MAX_URLS = 50_000;

export function sitemapFiles(pages: string[], siteUrl: string): SiteFile[] {
  const list = (root: string, item: string, paths: string[]) =>
    [
      `<?xml version="1.0" encoding="UTF-8"?>`,
      `<${root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`,
      ...paths.map((path) => `<${item}><loc>${html`${siteUrl + path}`}</loc></${item}>`),
      `</${root}>\n`,
    ].join("\n");

  const sorted = pages.toSorted();
  if (sorted.length <= MAX_URLS) return [[sitePaths.sitemap, list("urlset", "url", sorted)]];
  const parts = Array.from({ length: Math.ceil(sorted.length / MAX_URLS) }, (_, part): SiteFile => {
    const paths = sorted.slice(part * MAX_URLS, (part + 1) * MAX_URLS);
    return [`sitemap-${part + 1}.xml`, list("urlset", "url", paths)];
  });
  const partPaths = parts.map(([path]) => path);
  return [[sitePaths.sitemap, list("sitemapindex", "sitemap", partPaths)], ...parts];
}
