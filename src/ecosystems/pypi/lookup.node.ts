import { compare, explain, valid } from "@renovatebot/pep440";
import * as z from "zod/mini";
import { byCodeUnit } from "../../findings/text.ts";
import { request } from "../../network/http.ts";
import { below, jsonOf, looseText, type ServiceOptions, trusting } from "../../network/reply.ts";
import { UnreachableError } from "../../network/unreachable.ts";
import {
  byPublication,
  type Lookup,
  missingPackage,
  missingVersion,
  type PackageFacts,
  type PackageRelease,
  publicationTime,
} from "../facts.ts";
import type { PackageSpec } from "../package-spec.ts";
import { repositoryAddress } from "../repository.ts";
import { projectName } from "./adapter.ts";
import { pythonIndexes } from "./indexes.node.ts";
import { filesOf, type IndexFile, SIMPLE_INDEX_TYPES, versionOfFile } from "./simple-index.node.ts";

const Project = z.object({
  info: z.object({
    summary: looseText,
    description: looseText,
    author: looseText,
    license: looseText,
    license_expression: looseText,
    home_page: looseText,
    keywords: looseText,
    project_urls: z.catch(z.record(z.string(), z.string()), {}),
  }),
});

/** The project's description and links. A plain index has no API for them. */
async function describe(index: string, path: string, options: ServiceOptions): Promise<Partial<PackageFacts>> {
  const api = index.replace(/\/simple\/*$/, "/pypi");
  const reply = api === index ? undefined : await request(below(api, `${path}/json`), trusting(index, options));
  if (reply?.status !== 200 || !reply.headers.get("content-type")?.includes("json")) return {};
  const { info } = jsonOf(reply, Project);
  const link = (label: RegExp) => Object.entries(info.project_urls).find(([name]) => label.test(name))?.[1];
  const homepage = link(/^home/i) ?? info.home_page;
  const hosted = /^https:\/\/(github|gitlab)\.com\//.test(homepage ?? "") ? homepage : undefined;
  return {
    description: info.summary,
    author: info.author,
    license: info.license_expression ?? info.license,
    keywords: info.keywords?.split(/\s*,\s*|\s+/),
    homepage,
    mcpName: /mcp-name: ([\w.-]+\/[\w.-]*\w)/.exec(info.description ?? "")?.[1],
    repository: repositoryAddress(link(/^(source|repo|code|github)/i) ?? hosted),
  };
}

function releaseOf(version: string, files: IndexFile[]): PackageRelease {
  const reason = files.map(({ yanked }) => yanked).find((yanked) => typeof yanked === "string");
  const times = files.flatMap((file) => publicationTime(file["upload-time"]) ?? []);
  return {
    version,
    publishedAt: times.sort()[0],
    yanked: files.every(({ yanked }) => yanked) ? reason || "No reason was given" : undefined,
    prerelease: Boolean(explain(version)?.is_prerelease),
  };
}

/** A release has many files. Its digest is that of the one that suits most machines, whichever machine asks. */
function mainFile(files: IndexFile[]): IndexFile | undefined {
  const sorted = files.toSorted((a, b) => byCodeUnit(a.filename, b.filename));
  const ending = (text: string) => sorted.find(({ filename }) => filename.endsWith(text));
  return ending("-none-any.whl") ?? ending(".whl") ?? sorted[0];
}

async function lookUpIn(index: string, spec: PackageSpec, options: ServiceOptions): Promise<Lookup | undefined> {
  const { name, version: asked } = spec;
  const headers = { accept: SIMPLE_INDEX_TYPES };
  const reply = await request(below(index, `${projectName(name)}/`), { ...trusting(index, options), headers });
  if (reply.status === 404) return undefined;

  const filesByVersion = new Map<string, IndexFile[]>();
  for (const file of filesOf(reply)) {
    const version = versionOfFile(file);
    if (version && valid(version)) filesByVersion.set(version, [...(filesByVersion.get(version) ?? []), file]);
  }
  const ranked = [...filesByVersion].sort(([a], [b]) => compare(a, b)).map((entry) => releaseOf(...entry));
  const offered = ranked.filter(({ yanked }) => !yanked);
  const latest = offered.findLast(({ prerelease }) => !prerelease) ?? offered.at(-1) ?? ranked.at(-1);
  if (!latest) return missingPackage(name);

  const release = asked ? ranked.find(({ version }) => valid(asked) && compare(version, asked) === 0) : latest;
  if (!release) return missingVersion(name, String(asked), latest.version);
  const file = mainFile(filesByVersion.get(release.version) ?? []);
  if (!file?.hashes.sha256) throw new UnreachableError(`${new URL(index).host} gives no SHA-256 digest for ${name}`);
  return {
    status: "found",
    package: {
      ...(await describe(index, `${projectName(name)}/${release.version}`, options)),
      ecosystem: "pip",
      name,
      ...release,
      digest: `sha256:${file.hashes.sha256}`,
      latest: latest.version,
      releases: ranked.toSorted(byPublication),
      provenance: Boolean(file.provenance),
      sourceOnly: !file.filename.endsWith(".whl"),
    },
  };
}

/** As in uv, the first index that has the project is the only one that counts. */
export async function lookUpPypi(spec: PackageSpec, options: ServiceOptions): Promise<Lookup> {
  for await (const index of pythonIndexes(options.env)) {
    const lookup = await lookUpIn(index, spec, options);
    if (lookup) return lookup;
  }
  return missingPackage(spec.name);
}
