import { join } from "node:path";
import { buildSite } from "../../catalog/site/build.ts";
import { counted } from "../../findings/text.ts";
import { shownPath } from "../../formats/files.node.ts";
import { requireRegistryRoot } from "../../formats/registry-folder.node.ts";
import { hiveHome } from "../../local/state/home.ts";
import { type Outcome, progress } from "../outcome.ts";

export async function run(options: { out?: string; siteUrl?: string; root?: string }): Promise<Outcome> {
  const root = requireRegistryRoot(options.root);
  const built = await buildSite({
    root,
    out: options.out ?? join(root, "dist"),
    siteUrl: options.siteUrl,
    cacheFolder: join(hiveHome(), "site-builder"),
    onProgress: progress,
  });
  const { out, site_url, servers, skills, pages } = built;
  return {
    json: built,
    text: () =>
      `Wrote ${shownPath(out)} for ${site_url}: ${counted(servers, "server")}, ${counted(skills, "skill")} and ${counted(pages, "page")}.`,
  };
}
