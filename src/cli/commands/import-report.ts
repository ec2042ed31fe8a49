import type { ImportedServer } from "../../local/import/plan.ts";
import { formatPackageSource } from "../../local/unlisted/source.ts";

/** What a server becomes, for a table. */
export function describeImport({ status, pin, version, recognized }: ImportedServer): string {
  if (status !== "imported") return "";
  if (!pin) return "as you wrote it";
  const source = pin.entry
    ? `listed as ${pin.entry.name}`
    : `unlisted ${formatPackageSource({ ...pin.spec, version: undefined })}`;
  const pinned = version ?? (pin.entry ? pin.entry.package?.version : (pin.spec.version ?? "its latest release"));
  if (!pinned) return recognized.package ? `${source}, which has no recorded release yet` : source;
  const before = recognized.package?.version ?? "latest";
  return `${source}, pinned to ${pinned}${before === pinned || (!pin.entry && !version) ? "" : ` (was ${before})`}`;
}

/** A server in `--json`. `entry` is the registry's name for it, and `package` is an unlisted one's. */
export function importJson({ name, transport, status, pin, version, recognized }: ImportedServer) {
  if (!pin || (status !== "imported" && status !== "present")) return { name, transport, status };
  return {
    ...{ name, transport: pin.transport, status },
    ...(pin.entry ? { entry: pin.entry.name } : { package: formatPackageSource(pin.spec) }),
    version: status === "imported" ? (version ?? pin.entry?.package?.version) : undefined,
    previous_version: recognized.package?.version,
  };
}
