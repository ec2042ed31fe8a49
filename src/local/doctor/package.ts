import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { lookUpPackage } from "../../ecosystems/lookup.node.ts";
import { lookUpAdvisories } from "../../ecosystems/osv.node.ts";
import { warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { PinnedPackage } from "../../formats/types.ts";
import { commandLine } from "../../launch/shell.ts";
import { type InstalledServer, isUnlisted } from "../servers/servers.ts";
import { advisoryFindings } from "../servers/status.ts";
import { type Check, judged, notChecked, skipped } from "./check.ts";

const BRIEFLY = { timeoutMs: 8000, retries: 0 };

/** No index reports on an unlisted server's dependencies, so its whole tree is looked up. */
const askOsv = async (server: InstalledServer, pin: PinnedPackage) =>
  isUnlisted(server)
    ? (await import("../unlisted/checks.ts")).lookUpTree(server.release)
    : lookUpAdvisories([pin], BRIEFLY);

/** The index knows of its newest release alone. `online` asks OSV about the installed one. */
export async function checkAdvisories(server: InstalledServer, online = false): Promise<Check> {
  const { name, manifest } = server;
  const latest = server.kind === "registry" ? server.latest : undefined;
  const { package: pin } = manifest;
  if (!pin) return skipped("it has no recorded package");
  const isCovered = JSON.stringify(latest?.package) === JSON.stringify(pin);
  const ofPackage = latest?.advisories?.filter((one) => one.package === pin.name && one.version === pin.version) ?? [];
  const listed = isCovered ? (latest?.advisories ?? []) : [...(manifest.advisories ?? []), ...ofPackage];
  const asked = online ? await askOsv(server, pin) : undefined;
  const found = asked?.status === "found" ? asked.advisories : undefined;
  const advisories = [...new Map([...listed, ...(found ?? [])].map((one) => [one.id, one])).values()];
  if (advisories.length === 0 && !found && (online || !isCovered))
    return notChecked(online ? "OSV could not be reached" : "the index does not cover this release; add --online");
  return judged("none known", advisoryFindings(name, advisories, true));
}

/** npm ignores `--before` without a word when its registry serves no publication times. */
export async function checkDatePin({ name, manifest }: InstalledServer): Promise<Check> {
  const { package: pin } = manifest;
  if (!pin) return skipped("it has no recorded package");
  const note = `${pin.name} ${pin.version}`;
  if (!ADAPTERS[pin.ecosystem].runner.ignoresDateWithoutTimes) return judged(note);
  const lookup = await lookUpPackage({ ecosystem: pin.ecosystem, name: pin.name, version: pin.version }, BRIEFLY);
  if (lookup.status !== "found") return notChecked(`${note}; your npm registry did not say when it was published`);
  if (lookup.package.publishedAt)
    return judged(`${note}, with its dependencies ${pin.tree_digest ? "locked" : `as of ${pin.resolved_at}`}`);
  return judged(note, [
    warning("SERVER_DATE_IGNORED", {
      what: `Your npm registry serves no publication times for ${pin.name}`,
      why: pin.tree_digest
        ? `hive-mcp installed ${quoted(name)} from its lock. But Hive and a pasted snippet pin its dependencies by a date, which npm then ignores.`
        : `npm then ignores the date that pins the dependencies of ${quoted(name)}, so they may not be those that were checked.`,
      fix: `Run \`npm config set registry URL\` with a mirror that does${pin.tree_digest ? "." : `, then: ${commandLine("install", name, "--force")}`}`,
    }),
  ]);
}
