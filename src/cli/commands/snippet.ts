import type { ClientId } from "../../clients/clients.ts";
import { osOf } from "../../clients/paths.ts";
import { buildSnippet, type Snippet, type SnippetFilters } from "../../clients/snippet.ts";
import { didYouMean } from "../../findings/did-you-mean.ts";
import { error, FindingError, hasErrors } from "../../findings/finding.ts";
import { formatFindings } from "../../findings/print.ts";
import { listed, quoted } from "../../findings/text.ts";
import type { OperatingSystem } from "../../formats/types.ts";
import { commandLine } from "../../launch/shell.ts";
import { withdrawalOf } from "../../launch/withdrawal.ts";
import { loadIndex } from "../../local/index/source.ts";
import { serversHere } from "../../local/project/servers.ts";
import { ruledServer, rulesOf } from "../../local/servers/tool-rules.ts";
import { hasRules } from "../../selection/rules.ts";
import { toolFilterOf } from "../../selection/tool-filter.ts";
import { type CommonOptions, type Outcome, progress } from "../outcome.ts";

interface Options extends CommonOptions {
  client: ClientId;
  os?: OperatingSystem;
  index?: string;
}

export async function run(
  given: string[],
  { client, os = osOf(process.platform), index: address, json }: Options,
): Promise<Outcome> {
  const index = await loadIndex({ index: address });
  const names = [...new Set(given)];
  const entries = index.entries(names);
  const unknown = names.filter((_, position) => !entries[position]);
  if (unknown.length > 0) throw new FindingError(unknown.map((name) => notListed(name, index.names())));

  const snippet = buildSnippet(
    entries.flatMap((entry) => (entry ? { ...entry, withdrawn: withdrawalOf(entry) } : [])),
    { client, os, filters: filtersOf(names) },
  );
  const findings = [...index.findings, ...snippet.findings];
  // Only the snippet goes to stdout, so that it can be sent to a file or a shell.
  if (!json)
    progress([formatFindings(findings), snippet.text && advice(snippet, names, client)].filter(Boolean).join("\n\n"));
  return { json: { ...snippet, client, os, findings }, text: () => snippet.text, failed: hasErrors(findings) };
}

/** The tool rules that these servers have here: in the project that the user stands in, or else on the machine. */
function filtersOf(names: string[]): SnippetFilters {
  const ruled = serversHere().filter((server) => names.includes(server.name) && hasRules(rulesOf(server)));
  return new Map(ruled.map((server) => [server.name, toolFilterOf(ruledServer(server))]));
}

const notListed = (name: string, known: string[]) =>
  error("SNIPPET_UNKNOWN_SERVER", {
    what: `${quoted(name)} is not in the index`,
    why: "No server has that name.",
    fix: didYouMean(name, known) ?? commandLine("search", name),
  });

function advice({ files, language, notes }: Snippet, names: string[], client: ClientId): string {
  const places = files && [...(files.project ? [`${files.project} in a project`] : []), files.user];
  const install = commandLine("install", ...names, "--client", client);
  return [
    places
      ? `Add this to ${listed(places, "or")}.`
      : `Run this in ${language === "sh" ? "a shell" : "PowerShell 7.3 or later"}.`,
    ...notes.map(({ server, text, url }) => `- ${server}: ${text}${url ? ` (${url})` : ""}`),
    client === "hive"
      ? `An agent loads what "include" names in its mcp_registry.json.`
      : `A pasted snippet gets no updates, and no check that the tools are still the recorded ones. For updates: ${install}\nFor both, install it and give the client \`hive-mcp serve\` as its server.`,
    "",
  ].join("\n");
}
