import { createHash } from "node:crypto";
import * as z from "zod/mini";
import type { HttpOptions, Reply } from "../../network/http.ts";
import { jsonOf, looseText, unexpected } from "../../network/reply.ts";
import { type Lookup, missingPackage, missingVersion, type PackageFacts, publicationTime } from "../facts.ts";
import type { PackageSpec } from "../package-spec.ts";
import { repositoryAddress } from "../repository.ts";
import { isRefusal, type OciClient, ociClient } from "./client.node.ts";

const Digest = z.string().check(z.regex(/^sha256:[0-9a-f]{64}$/));
const Labels = z.catch(z.record(z.string(), z.string()), {});
const ImageManifest = z.object({
  manifests: z.optional(z.array(z.object({ digest: Digest, annotations: Labels }))),
  config: z.optional(z.object({ digest: Digest })),
});
const ImageConfig = z.object({ created: looseText, config: z.optional(z.object({ Labels })) });

const isAttestation = ({ annotations }: { annotations: Record<string, string> }): boolean =>
  annotations["vnd.docker.reference.type"] === "attestation-manifest";

async function describe(get: OciClient, digest: string): Promise<Partial<PackageFacts>> {
  const top = jsonOf(await get(`manifests/${digest}`), ImageManifest);
  const platform = top.manifests?.find((manifest) => !isAttestation(manifest));
  const { config } = platform ? jsonOf(await get(`manifests/${platform.digest}`), ImageManifest) : top;
  const image = config && jsonOf(await get(`blobs/${config.digest}`), ImageConfig);
  const label = (name: string) => image?.config?.Labels[`org.opencontainers.image.${name}`] || undefined;
  return {
    publishedAt: publicationTime(image?.created),
    provenance: top.manifests?.some(isAttestation) ?? false,
    repository: repositoryAddress(label("source")),
    homepage: label("url"),
    description: label("description"),
    license: label("licenses"),
    author: label("vendor"),
    mcpName: image?.config?.Labels["io.modelcontextprotocol.server.name"],
  };
}

/** A registry need not send the digest in a header. It is the hash of the manifest's bytes. */
function digestOf(manifest: Reply): string {
  jsonOf(manifest, z.object({ schemaVersion: z.literal(2) }));
  return `sha256:${createHash("sha256").update(manifest.bytes).digest("hex")}`;
}

export async function lookUpImage(spec: PackageSpec, options: HttpOptions & { digestOnly?: boolean }): Promise<Lookup> {
  const { name, version = "latest" } = spec;
  const get = ociClient(name, options);
  const reference = spec.digest ?? version;
  const reply = await get(`manifests/${reference}`, "HEAD");
  // A registry answers for an unknown repository as it does for a private one.
  if (isRefusal(reply)) return missingPackage(name);
  if (reply.status === 404)
    return (await get("tags/list?n=1")).status === 404 ? missingPackage(name) : missingVersion(name, reference);

  if (reply.status !== 200) throw unexpected(reply);
  const digest =
    Digest.safeParse(reply.headers.get("docker-content-digest")).data ?? digestOf(await get(`manifests/${reference}`));
  const described = options.digestOnly ? {} : await describe(get, digest);
  const release = { version, publishedAt: described.publishedAt, prerelease: false };
  return {
    status: "found",
    package: { ecosystem: "docker", name, digest, releases: [release], provenance: false, ...release, ...described },
  };
}
