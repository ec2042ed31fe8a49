import { failedDays } from "../../catalog/history.ts";
import { isMalware } from "../../ecosystems/facts.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import type { Advisory, DateCheck, History, Manifest, ToolChange } from "../../formats/types.ts";
import { changesText } from "../report/comment.ts";
import { code, codeBlock, paragraphs, prose } from "../report/markdown.ts";

const FAILED_DAYS = 3;

/** What should happen to an entry's issue. `watch` leaves it as it is, open or closed. */
export type Alert =
  | { want: "open"; title: string; body: string /** Tells one incident from the next. */; incidentId: string }
  | { want: "closed"; reason: string }
  | { want: "watch" };

/** The ways in which a server that starts can fail. */
const TROUBLES = {
  PROBE_EXAMPLE_FAILED: "starts, but fails an example",
  PROBE_UNDECLARED_HOST: "looks up a host that it does not declare",
};

const isHealthy = ({ state }: { state: string }): boolean => state === "passing" || state === "auth_required";

const malwareAlert = ({ name }: Manifest, { id, package: affected, version }: Advisory): Alert => ({
  want: "open",
  incidentId: id,
  title: `${name} runs reported malware`,
  body: `OSV reports ${code(`${affected} ${version}`)} as malware (${code(id)}), and ${code(name)} installs it. Withdraw the entry as SECURITY.md says.`,
});

const dateAlert = ({ name }: Manifest, { tree_digest, difference = "" }: DateCheck): Alert => ({
  want: "open",
  incidentId: tree_digest.replace("sha256:", ""),
  title: `The pasted launch of ${name} installs other dependencies than its lock`,
  body: paragraphs([
    `${code("hive-mcp install")} uses the lock, and is not affected. Hive and pasted snippets use the recorded date, which now gives this:`,
    codeBlock(difference),
    `**Fix:** merge the pull request that Bump opens for it, or run ${code(`hive-mcp registry bump ${name} --write`)}.`,
    "This issue closes by itself once the date and the lock agree again.",
  ]),
});

export function alertFor(manifest: Manifest, history: History | undefined, drift: ToolChange[] = []): Alert {
  if (manifest.withdrawn) return { want: "closed", reason: "The entry has been withdrawn." };
  if (!history) return { want: "watch" };
  const { health, runs, last_validated_at, date_check: dateCheck } = history;
  const malware = history.advisories?.find(isMalware);
  if (malware) return malwareAlert(manifest, malware);
  if (isHealthy(health) && dateCheck?.matches === false) return dateAlert(manifest, dateCheck);
  if (isHealthy(health)) return { want: "closed", reason: "The server has recovered." };

  const hasDrifted = health.state === "drifted";
  if (!hasDrifted && !(health.state === "failing" && failedDays(history) >= FAILED_DAYS)) return { want: "watch" };

  // The schema keeps a name and a login to letters, digits and dashes, so both are safe as they are.
  const { name, maintainer } = manifest;
  const trouble = hasDrifted
    ? "lists other tools than its record"
    : (getOwnProperty(TROUBLES, health.code ?? "") ?? "does not start");
  const command = `hive-mcp test ${layout.entry(name)}`;
  return {
    want: "open",
    incidentId: last_validated_at ?? runs.findLast(isHealthy)?.at ?? "never",
    title: `${name} ${trouble}`,
    body: paragraphs([
      `${maintainer.github ? `@${maintainer.github}: ` : ""}${code(name)} ${trouble}. It ${last_validated_at ? `last passed on ${last_validated_at.slice(0, 10)}` : "has never passed"}.`,
      health.reason && `**Why:** ${prose(health.reason)}`,
      health.stderr && codeBlock(health.stderr),
      changesText(drift, 10, 3),
      `**Fix:** see it for yourself with ${code(command)}. Once it is right, record it with ${code(`${command} --write`)}, raise the entry's version, and open a pull request.`,
      "This issue closes by itself when the daily check passes again.",
    ]),
  };
}
