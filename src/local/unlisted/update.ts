import { type Finding, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { Update } from "../install/update.ts";
import type { RegistryServer } from "../servers/servers.ts";
import { advisoryFindings } from "../servers/status.ts";
import { lookUpTree } from "./checks.ts";
import { resolveUnlisted } from "./release.ts";
import { packageOfRelease } from "./source.ts";

/** What OSV says today of an installed tree. Malware is left out here: it shows as the server's withdrawal. */
export async function installedAdvisories({ name, release }: RegistryServer): Promise<Finding[]> {
  const found = await lookUpTree(release);
  if (found.status === "found")
    return advisoryFindings(name, found.advisories, true).filter(({ severity }) => severity === "warning");
  return [
    warning("SERVER_MALWARE_UNCHECKED", {
      what: `The packages of ${quoted(name)} could not be looked up for malware: ${found.reason}`,
      why: "A report that came after the install would not show.",
      fix: "Run the command again when OSV can be reached.",
    }),
  ];
}

/** The package's latest release with today's tree. Its tools are known only once it has started, so neither side has any. */
export async function unlistedReleases(server: RegistryServer): Promise<Pick<Update, "installed" | "latest">> {
  const { tools_digest: _digest, ...release } = server.release;
  const installed = { ...release, tools: [] };
  const latest = await resolveUnlisted(release.name, { ...packageOfRelease(release), version: undefined });
  const isSame = latest.package?.tree_digest === installed.package?.tree_digest;
  return { installed, latest: isSame ? installed : latest };
}
