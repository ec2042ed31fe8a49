import { Parser } from "htmlparser2";
import * as z from "zod/mini";
import type { Reply } from "../../network/http.ts";
import { jsonOf, looseText, unexpected } from "../../network/reply.ts";

const IndexFile = z.object({
  filename: z.string(),
  hashes: z.object({ sha256: looseText }),
  "upload-time": looseText,
  yanked: z.optional(z.nullable(z.union([z.boolean(), z.string()]))),
  provenance: looseText,
});

export type IndexFile = z.infer<typeof IndexFile>;

export const SIMPLE_INDEX_TYPES = "application/vnd.pypi.simple.v1+json, text/html;q=0.1";

function filesInPage(html: string): IndexFile[] {
  const files: IndexFile[] = [];
  new Parser({
    onopentag(tag, { href, "data-yanked": yanked, ...data }) {
      if (tag !== "a" || !href) return;
      const [path = "", sha256] = href.split("#sha256=");
      files.push({
        filename: path
          .replace(/[?#].*/, "")
          .replace(/^.*\//, "")
          .replace(/%2B|%21/gi, decodeURIComponent),
        hashes: { sha256 },
        "upload-time": data["data-upload-time"],
        yanked: yanked === "" || yanked,
        provenance: data["data-provenance"],
      });
    },
  }).end(html);
  return files.filter(versionOfFile);
}

/** The version in the name of a wheel or a source archive. */
export const versionOfFile = ({ filename }: IndexFile): string | undefined =>
  filename.endsWith(".whl") ? filename.split("-")[1] : /-(\d[^-]*)\.(?:tar\.gz|zip)$/.exec(filename)?.[1];

/** A project's files, from either form of the simple repository API. */
export function filesOf(reply: Reply): IndexFile[] {
  if (reply.headers.get("content-type")?.includes("json"))
    return jsonOf(reply, z.object({ files: z.array(IndexFile) })).files;
  const files = reply.status === 200 ? filesInPage(reply.text) : [];
  // A page without a file is more likely a proxy's than a project's.
  if (files.length === 0) throw unexpected(reply);
  return files;
}
