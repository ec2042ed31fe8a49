import { byCodeUnit } from "../findings/text.ts";
import { timestamp } from "../formats/json-value.ts";
import type { Advisory } from "../formats/types.ts";
import type { Unavailable } from "../network/unreachable.ts";
import type { Ecosystem } from "./package-spec.ts";

export interface PackageRelease {
  version: string;
  /** In UTC to the second. A mirror may serve no times. */
  publishedAt?: string;
  /** The maker's message, when the release is deprecated. */
  deprecated?: string;
  /** The maker's reason, when the release is yanked from PyPI. */
  yanked?: string;
  prerelease: boolean;
}

/** What a package's registry says about one release. Every text in it is untrusted. */
export interface PackageFacts extends PackageRelease {
  ecosystem: Ecosystem;
  name: string;
  /** `sha512-<base64>` on npm, `sha256:<hex>` elsewhere. */
  digest: string;
  /** The version that an unpinned command gets. */
  latest?: string;
  /** Every release, oldest first. An image has only the tag that was asked for. */
  releases: PackageRelease[];
  /** Whether it was published with a build attestation. */
  provenance: boolean;
  /** Set for a PyPI release that has no wheel, and so runs code as it installs. */
  sourceOnly?: boolean;
  /** As a web address. */
  repository?: string;
  homepage?: string;
  description?: string;
  license?: string;
  author?: string;
  keywords?: string[];
  /** The name in the official MCP registry that the package says it has. */
  mcpName?: string;
}

export interface Missing {
  status: "missing";
  /** Whether the whole package is unknown, or only that version of it. */
  absent: "package" | "version";
  reason: string;
  latest?: string;
}

export type Lookup = { status: "found"; package: PackageFacts } | Missing | Unavailable;

export const missingPackage = (name: string): Missing => ({
  status: "missing",
  absent: "package",
  reason: `${name} is not published, or is private`,
});

export const missingVersion = (name: string, version: string, latest?: string): Missing => ({
  status: "missing",
  absent: "version",
  reason: `${name} has no version ${version}`,
  latest,
});

/** Rounded up, so that a pin at this time includes the release. */
export function publicationTime(time: unknown): string | undefined {
  const milliseconds = typeof time === "string" ? Date.parse(time) : Number.NaN;
  return Number.isNaN(milliseconds) ? undefined : timestamp(new Date(Math.ceil(milliseconds / 1000) * 1000));
}

export const byPublication = (a: PackageRelease, b: PackageRelease): number =>
  byCodeUnit(a.publishedAt ?? "", b.publishedAt ?? "");

export const isMalware = ({ id, malware }: Advisory): boolean => malware === true || id.startsWith("MAL-");
