import { lookUpPackage, lookupFailure, type PackageFacts } from "../../ecosystems/lookup.node.ts";
import { packageCommandOf } from "../../ecosystems/package-command.ts";
import { formatPackageSpec } from "../../ecosystems/package-spec.ts";
import { FindingError } from "../../findings/finding.ts";
import { oneLine, truncate } from "../../findings/text.ts";
import { findRegistryRoot } from "../../formats/registry-folder.node.ts";
import { respellLicense } from "../../manifest/rules/license.ts";
import { type Details, type Draft, firstKnown } from "./draft.ts";
import { entryNameOf } from "./naming.ts";
import { describeProject } from "./surroundings.ts";

/** Fills in the details that the draft lacks. */
export function withPackageDetails(draft: Draft, facts: Partial<PackageFacts>): Draft {
  const homepage = /^https?:\/\/\S+$/.test(facts.homepage ?? "") ? facts.homepage : undefined;
  const details: Details = {
    name: facts.name && entryNameOf(facts.name),
    description: facts.description && truncate(oneLine(facts.description), 1000),
    author: facts.author && truncate(facts.author, 200),
    repository: facts.repository,
    license: facts.license && respellLicense(facts.license),
    docsUrl: homepage,
  };
  return { ...draft, details: firstKnown(draft.details, details), keywords: facts.keywords };
}

/** Adds details from the draft's package, or else from the project in the working folder. */
export async function describeDraft(draft: Draft, privateHosts: readonly string[]): Promise<Draft> {
  const { command } = draft.block;
  if (!command) return draft;
  const spec = packageCommandOf(draft.block)?.spec;
  if (!spec) {
    const local = { ...draft, prerequisites: [`Install \`${command}\`, and the server's own files.`] };
    // Inside a registry, package.json and the git remote describe the registry and not the server.
    return findRegistryRoot(".") ? local : withPackageDetails(local, await describeProject());
  }

  const installed = { ...draft, install: { [spec.ecosystem]: formatPackageSpec(spec) } };
  const lookup = await lookUpPackage(spec, { privateHosts });
  if (lookup.status === "missing") throw new FindingError(lookupFailure(spec, lookup));
  // npm, uv or Docker may still be able to fetch it, with their own proxy or credentials.
  if (lookup.status === "unavailable")
    return withPackageDetails(
      { ...installed, findings: [...draft.findings, lookupFailure(spec, lookup)] },
      { name: spec.name },
    );
  return withPackageDetails({ ...installed, deprecated: Boolean(lookup.package.deprecated) }, lookup.package);
}
