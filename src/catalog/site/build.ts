import { usageError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { readSettings } from "../../formats/registry-folder.node.ts";
import { buildIndex } from "../index.ts";
import { loadCatalog } from "../load.ts";
import { type BuilderOptions, siteBuilder } from "./builder.ts";
import { dataFiles, packageFiles, programFiles, writeSiteFiles } from "./files.ts";
import { newsOf } from "./news.ts";
import { stageOutput } from "./output.ts";
import { type Renderer, startRenderer } from "./renderer.ts";
import { sitemapFiles } from "./sitemap.ts";

interface SiteBuild {
  out: string;
  site_url: string;
  servers: number;
  skills: number;
  pages: number;
}

/** Validates a registry, and writes its index, API and pages to `out`: all of them, or none. */
export async function buildSite(
  options: { root: string; out: string; siteUrl?: string } & BuilderOptions,
): Promise<SiteBuild> {
  const { root, out } = options;
  const siteUrl = siteAddress(options.siteUrl ?? readSettings(root).site_url).href;
  const staging = stageOutput(out);
  let renderer: Renderer | undefined;
  try {
    renderer = startRenderer(await siteBuilder(options), staging, siteUrl);
    const catalog = loadCatalog(root, new Date());
    const index = buildIndex(catalog);
    const news = newsOf(catalog.entries);
    writeSiteFiles(staging.site, dataFiles(catalog, index, news));
    await renderer.dataIsWritten();
    writeSiteFiles(staging.site, programFiles(catalog, index, news, siteUrl));

    const pages = await renderer.finish();
    writeSiteFiles(staging.site, [...sitemapFiles(pages, siteUrl), ...packageFiles("docs/images")]);

    staging.publish();
    return {
      out,
      site_url: siteUrl,
      servers: catalog.entries.length,
      skills: catalog.skills.length,
      pages: pages.length,
    };
  } finally {
    await renderer?.stop();
    staging.discard();
  }
}

/** The site's address, ending in a slash. */
export function siteAddress(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== url.origin + url.pathname) {
    throw usageError(
      `The site's address must be an http or https URL with no login, query or fragment, and ${quoted(text)} is not`,
      "Give it with its base path, such as https://example.com/registry/.",
    );
  }
  url.pathname = `${url.pathname}/`.replace(/\/+/g, "/");
  return url;
}
