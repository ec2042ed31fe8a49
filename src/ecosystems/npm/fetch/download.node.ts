import { createHash } from "node:crypto";
import registryFetch from "npm-registry-fetch";
import { error, FindingError } from "../../../findings/finding.ts";
import { errorCode } from "../../../formats/files.node.ts";
import { getOwnProperty } from "../../../formats/json-value.ts";
import type { LockedPackage } from "../../../formats/types.ts";

type Options = registryFetch.Options;

const statusOf = (cause: unknown): number | undefined => (cause as { statusCode?: number }).statusCode;

/** The client repeats a request that fails, but not one whose answer breaks off halfway. */
async function fetchBytes(address: string, options: Options, retries = options.retry?.retries ?? 0): Promise<Buffer> {
  const response = await registryFetch(address, options);
  return response.buffer().catch((cause) => {
    if (retries <= 0) throw cause;
    return fetchBytes(address, options, retries - 1);
  });
}

function hasDigest(bytes: Buffer, digest: string): boolean {
  const [algorithm = ""] = digest.split("-");
  return digest === `${algorithm}-${createHash(algorithm).update(bytes).digest("base64")}`;
}

/** Undefined when the registry does not have the release. Some private registries keep tarballs at other addresses. */
async function fromListedAddress({ name, version }: LockedPackage, options: Options): Promise<Buffer | undefined> {
  try {
    const { versions } = await registryFetch.json(name.replace("/", "%2f"), options);
    const address = getOwnProperty(versions as Record<string, { dist?: { tarball?: string } }>, version)?.dist?.tarball;
    return address ? await fetchBytes(address, options) : undefined;
  } catch (cause) {
    if (statusOf(cause) === 404 || statusOf(cause) === 410) return undefined;
    throw cause;
  }
}

/** The tarball whose digest the lock has. Throws a `FindingError` that names the package. */
export async function downloadTarball(locked: LockedPackage, shared: Options): Promise<Buffer> {
  const { name, version, digests } = locked;
  const release = `${name}@${version}`;
  const options = { ...shared, spec: name };
  const isLocked = (bytes: Buffer) => digests.some((digest) => hasDigest(bytes, digest));

  let bytes: Buffer | undefined;
  try {
    // Trying the usual address first saves a request for each package's metadata.
    bytes = await fetchBytes(`${name}/-/${name.replace(/^.*\//, "")}-${version}.tgz`, options).catch((cause) => {
      if (!statusOf(cause)) throw cause;
      return undefined;
    });
    if (bytes && isLocked(bytes)) return bytes;
    bytes = (await fromListedAddress(locked, options)) ?? bytes;
  } catch (cause) {
    throw notDownloaded(release, cause);
  }
  if (!bytes) throw unpublished(release);
  if (!isLocked(bytes)) throw republished(release);
  return bytes;
}

/** The client's own message is left out, since it has the address, which may hold a password. */
const notDownloaded = (release: string, cause: unknown): FindingError =>
  new FindingError(
    error("INSTALL_UNAVAILABLE", {
      what: `${release} could not be downloaded from the package registry (${errorCode(cause) ?? "unreadable answer"})`,
      why: "That says nothing about the package.",
      fix: "Check the network and the package registry's settings, then try again.",
    }),
  );

const unpublished = (release: string): FindingError =>
  new FindingError(
    error("INSTALL_FAILED", {
      what: `The package registry does not have ${release}`,
      why: "It is part of the tree that was checked, and no other version is installed in its place.",
      fix: "If you use a mirror, check that it has this version. Otherwise tell the entry's maintainer.",
    }),
  );

const republished = (release: string): FindingError =>
  new FindingError(
    error("INSTALL_DIGEST_MISMATCH", {
      what: `The package registry serves a ${release} that does not have the recorded digest`,
      why: "It is not the code that was checked, so it was not started.",
      fix: "Check which package registry is in use. If it is the right one, tell the entry's maintainer.",
    }),
  );
