import { compare, prerelease, valid } from "semver";
import * as z from "zod/mini";
import { getOwnProperty } from "../../formats/json-value.ts";
import { request } from "../../network/http.ts";
import { below, jsonOf, looseText, type ServiceOptions, trusting, unexpected } from "../../network/reply.ts";
import {
  byPublication,
  type Lookup,
  missingPackage,
  missingVersion,
  type PackageRelease,
  publicationTime,
} from "../facts.ts";
import type { PackageSpec } from "../package-spec.ts";
import { repositoryAddress } from "../repository.ts";
import { npmAuthorization, npmConfig, npmRegistryOf } from "./config.node.ts";

/** package.json allows a text, or an object that holds it. */
const textOr = (key: string) =>
  z.pipe(
    z.transform((value) => (typeof value === "object" ? getOwnProperty(value as Record<string, unknown>, key) : value)),
    looseText,
  );

const Version = z.object({
  deprecated: looseText,
  description: looseText,
  homepage: looseText,
  mcpName: looseText,
  license: z.optional(textOr("type")),
  author: z.optional(textOr("name")),
  repository: z.optional(textOr("url")),
  keywords: z.catch(z.optional(z.array(z.string())), undefined),
  dist: z.optional(z.object({ integrity: looseText, shasum: looseText, attestations: z.optional(z.unknown()) })),
});

const Packument = z.object({
  name: z.string(),
  "dist-tags": z.optional(z.record(z.string(), z.string())),
  time: z.optional(z.record(z.string(), z.unknown())),
  versions: z.optional(z.record(z.string(), Version)),
});

function described({ dist: _, author, repository, ...texts }: z.infer<typeof Version>) {
  return {
    ...texts,
    repository: repositoryAddress(repository),
    author: author?.split(/[<(]/, 1)[0]?.trim() || undefined,
  };
}

/** What a package.json says of its package. */
export const describeNpmPackage = (packageJson: unknown) =>
  described(Version.safeParse(packageJson).data ?? Version.parse({}));

export async function lookUpNpm({ name, version: asked }: PackageSpec, options: ServiceOptions): Promise<Lookup> {
  const config = await npmConfig(options.env);
  const registry = npmRegistryOf(name, config);
  const reply = await request(below(registry, name.replace("/", "%2f")), {
    ...trusting(registry, options),
    headers: { accept: "application/json", ...npmAuthorization(registry, config) },
  });
  if (reply.status === 404) return missingPackage(name);

  const { versions = {}, time, "dist-tags": tags } = jsonOf(reply, Packument);
  const releaseOf = (version: string): PackageRelease => ({
    version,
    publishedAt: publicationTime(getOwnProperty(time, version)),
    deprecated: getOwnProperty(versions, version)?.deprecated,
    prerelease: prerelease(version) !== null,
  });
  const releases = Object.keys(versions)
    .filter((version) => valid(version))
    .sort(compare)
    .map(releaseOf)
    .sort(byPublication);
  if (releases.length === 0) return missingPackage(name);

  const latest = tags?.latest ?? releases.at(-1)?.version;
  const version = (asked ? (getOwnProperty(tags, asked) ?? asked) : latest) ?? "latest";
  const found = getOwnProperty(versions, version);
  if (!found) return missingVersion(name, version, latest);

  const { dist } = found;
  const digest = dist?.integrity ?? (dist?.shasum && `sha1-${Buffer.from(dist.shasum, "hex").toString("base64")}`);
  if (!digest) throw unexpected(reply);
  return {
    status: "found",
    package: {
      ecosystem: "npm",
      name,
      ...described(found),
      ...releaseOf(version),
      digest,
      latest,
      releases,
      provenance: Boolean(dist?.attestations),
    },
  };
}
