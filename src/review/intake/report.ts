import { counted, listed, oneLine, truncate } from "../../findings/text.ts";
import type { Evidence, Manifest } from "../../formats/types.ts";
import type { Block } from "../../launch/blocks.ts";
import { isAddress } from "../../launch/credentials.ts";
import { shellLine } from "../../launch/shell.ts";
import { EVIDENCE_WORDS } from "../../manifest/unclaimed.ts";
import { code, paragraphs } from "../report/markdown.ts";
import type { Admitted } from "./admit.ts";
import { namesOtherAuthor } from "./evidence.ts";
import type { Retirement } from "./retire.ts";

// The lengths keep a report of 50 entries under GitHub's limit, whatever the entries say.
const LAUNCH_LENGTH = 200;
const short = (text: string, length: number): string => code(truncate(oneLine(text), length));

/** A repository is only a link, so owning it counts only when the package points back to it. */
const isTiedToPublisher = (evidence: Evidence[]): boolean =>
  evidence.includes("namespace_owns_host") ||
  evidence.includes("package_names_server") ||
  (evidence.includes("namespace_owns_repository") && evidence.includes("package_names_repository"));

/** With the variables that the record sets, since one of them can send the user's key to another host. */
function launchOf(manifest: Manifest): string {
  const { command, args = [], env = {}, url = "" }: Block = manifest[manifest.transport.default] ?? {};
  const presets = (manifest.credentials ?? []).flatMap((one) =>
    isAddress(one) && one.default ? [[one.env_var, one.default]] : [],
  );
  const variables = [...Object.entries(env), ...presets].map(([name, value]) => `${name}=${value}`);
  return [...variables, command ? shellLine([command, ...args]) : url].join(" ");
}

function doubtsAbout({ source, manifest, warnings }: Admitted): string[] {
  const has = (...codes: string[]) => warnings.some((warning) => codes.includes(warning.code));
  const doubts = [
    !isTiedToPublisher(manifest.origin?.evidence ?? []) && "nothing ties it to its publisher",
    namesOtherAuthor(source, manifest) && `it names a repository of ${short(manifest.author.github ?? "", 40)}`,
    launchOf(manifest).length > LAUNCH_LENGTH && "its launch is cut short here",
    has("CONTRACT_HOSTILE_TEXT", "CONTRACT_HIDDEN_TEXT") && "the lint warns about its text",
    has("REVIEW_VULNERABLE") && "it has known vulnerabilities",
    has("REVIEW_NOT_PROBED") && "it wants a sign-in, so its tools were not seen",
  ];
  return doubts.flatMap((doubt) => doubt || []);
}

function entryLines(entry: Admitted): string {
  const { manifest, source } = entry;
  const { name, description, author, tools, origin } = manifest;
  const doubts = doubtsAbout(entry);
  const evidence = listed((origin?.evidence ?? []).map((one) => EVIDENCE_WORDS[one]));
  return [
    `- **${code(name)}** by ${short(author.name, 40)}, ${counted(tools.length, "tool")}: ${short(description, 100)}`,
    short(launchOf(manifest), LAUNCH_LENGTH),
    `From ${short(source, 80)}${evidence && `: ${evidence}`}.`,
    ...(doubts.length > 0 ? [`**Check:** ${listed(doubts)}.`] : []),
  ].join("\n  ");
}

/** The body of a pull request that adds these entries. */
export function additionsReport(registry: string, entries: Admitted[]): string {
  const doubtful = entries.filter((entry) => doubtsAbout(entry).length > 0);
  const section = (title: string, group: Admitted[]) =>
    group.length > 0 && `### ${title} (${group.length})\n\n${group.map(entryLines).join("\n")}`;
  return paragraphs([
    `## ${counted(entries.length, "new entry", "new entries")} from ${short(registry, 200)}`,
    "Each was probed and passed the gate. Its release is three days old, OSV reports no malware in it, and it is neither a duplicate nor a look-alike.",
    "Look for spam, and for a name that belongs to someone else. To leave an entry out, delete its folder on this branch. To decline them all, close this pull request. An entry that you leave out is not proposed again until its release changes.",
    section("Look at these first", doubtful),
    section(
      "Tied to their publishers, with no warning",
      entries.filter((entry) => !doubtful.includes(entry)),
    ),
  ]);
}

export const retirementReport = ({ name, source, status, reason }: Retirement): string =>
  paragraphs([
    `Intake made ${code(name)} from ${code(source)}, and nobody has claimed it. ${code(reason)}`,
    status === "deleted"
      ? "**Urgent:** a source deletes servers that break its rules, such as malware. This withdraws the entry, so that it no longer runs."
      : "This marks the entry as deprecated. It keeps working for those who have it.",
    "To keep the entry as it is, close this pull request.",
  ]);
