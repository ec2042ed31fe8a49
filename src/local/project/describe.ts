// What the user sees of a project's server before agreeing to it. Nothing is cut short, since the rest would run too.
import { type Finding, warning } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { isSecret } from "../../launch/credentials.ts";
import { shellLine } from "../../launch/shell.ts";
import { introduction } from "../install/consent.ts";
import { hasReference, variablesIn } from "../servers/references.ts";
import { type InstalledServer, isUnlisted, storedTexts } from "../servers/servers.ts";
import { configuredIndex, shownAddress } from "../state/config.ts";
import type { Definition } from "../state/installed.ts";
import type { Plan } from "./plan.ts";

/** A line break in a stranger's value could forge a line, or push one off the screen. */
export const row = (label: string, text: string): string =>
  `  ${`${label}:`.padEnd(8)}${text.replaceAll("\n", "\\n").replaceAll("\t", "\\t")}`;

/** The variables of which the file holds the secret itself, and not a reference to it. */
function secretsInFile({ set = {} }: Definition, server?: InstalledServer): string[] {
  const secrets = server?.manifest.credentials?.filter(isSecret).map(({ env_var }) => env_var) ?? [];
  return Object.entries(set).flatMap(([name, value]) => (secrets.includes(name) && !hasReference(value) ? name : []));
}

function valueRows(definition: Definition, server?: InstalledServer): string[] {
  const { set = {}, headers = {}, cwd, prefix } = definition;
  const hidden = secretsInFile(definition, server);
  return [
    ...Object.entries(set).map(([name, value]) =>
      row("Set", `${name}=${hidden.includes(name) ? "(a secret that is written in the file)" : value}`),
    ),
    ...Object.entries(headers).map(([name, value]) => row("Header", `${name}: ${value}`)),
    ...(cwd === undefined ? [] : [row("Folder", cwd)]),
    ...(prefix === undefined ? [] : [row("Prefix", prefix || "none")]),
  ];
}

export function definitionRows(definition: Definition): string[] {
  const { use, command, url, args = [] } = definition;
  const launch = url ? row("Calls", url) : row(use ? "Uses" : "Runs", shellLine([use ?? command ?? "", ...args]));
  return [launch, ...valueRows(definition)];
}

/** A server as the file has it, when its index has not been read. */
export const describeDefinition = (name: string, definition: Definition): string =>
  [`${name} (from the project's file)`, ...definitionRows(definition)].join("\n");

/** An index that the project chose may be a stranger's too, and a variable such as NODE_OPTIONS can run any code. */
function foreignEntryRows({ manifest, transport }: InstalledServer): string[] {
  const { env, headers, cwd } = manifest[transport] ?? {};
  const defaults = (manifest.credentials ?? []).flatMap((one) =>
    one.default === undefined ? [] : row("Set", `${one.env_var}=${one.default} by default`),
  );
  return [
    row("Note", "the project chose that index, so the tier and the health are only its word"),
    ...valueRows({ set: env, headers, cwd: cwd ?? undefined }),
    ...defaults,
  ];
}

export function describePlan({ server, definition, job, stored, warnings }: Plan): string {
  const variables = [...new Set(storedTexts(server).flatMap(variablesIn))];
  return [
    ...(job
      ? [
          introduction(server),
          row("From", isUnlisted(server) ? "its package registry, and no index" : shownAddress(job.index.address)),
          ...(isUnlisted(server) || job.index.address === configuredIndex() ? [] : foreignEntryRows(server)),
          ...valueRows(definition, server),
        ]
      : [describeDefinition(server.name, definition), "  Note:   no registry has checked it"]),
    ...(variables.length > 0 ? [row("Gets", `${listed(variables)} from your environment`)] : []),
    ...(stored.kept.length > 0 ? [row("Gets", `your stored ${listed(stored.kept)}`)] : []),
    ...(stored.dropped.length > 0
      ? [
          row(
            "Note",
            `it is another package or address than before, so your stored ${listed(stored.dropped)} will be deleted`,
          ),
        ]
      : []),
    ...warnings.map(({ what }) => row("Note", what)),
  ].join("\n");
}

export const secretInFileFindings = ({ server, definition }: Plan): Finding[] =>
  secretsInFile(definition, server).map((variable) =>
    warning("PROJECT_SECRET_IN_FILE", {
      what: `mcp_registry.json holds the secret ${variable} of ${quoted(server.name)}`,
      why: "Everyone who can read the project has it.",
      fix: `Write "\${env:${variable}}" in its place, and replace the secret if it was committed.`,
    }),
  );
