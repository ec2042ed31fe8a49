import { usageError } from "../../findings/finding.ts";
import { formatFindings } from "../../findings/print.ts";
import { counted, listed, oneLine, printable, quoted, truncate } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import { readAgent } from "../../local/agents.ts";
import { loadIndex } from "../../local/index/source.ts";
import { indexFlag } from "../../local/index-flag.ts";
import { readStore } from "../../local/servers/store.ts";
import { readProject } from "../../local/suggest/project.ts";
import { type Suggestion, suggestServers } from "../../local/suggest/suggestions.ts";
import { addToProjectFile } from "../../local/suggest/write-project.ts";
import { hasTerminal } from "../dialogue.ts";
import { type CommonOptions, type Outcome, progress, withFindings } from "../outcome.ts";

interface Options extends CommonOptions {
  install?: string[];
  yes?: boolean;
  project?: boolean;
  conformance?: string;
  index?: string;
}

export async function run(folder: string | undefined, options: Options): Promise<Outcome> {
  const { project, findings: unread } = readProject(folder ?? ".");
  const index = await loadIndex({ index: options.index });
  const fitting = suggestServers(Object.values(index.read().servers), {
    project,
    platform: process.platform,
    conformance: options.conformance,
  });
  const findings = [...index.findings, ...unread, ...fitting.findings];
  const installed = options.project
    ? new Set(Object.keys(readAgent(project.folder).selection.servers ?? {}))
    : readStore();
  const suggestions = fitting.suggestions.filter(({ name }) => !installed.has(name));
  const present = fitting.suggestions.flatMap(({ name }) => (installed.has(name) ? name : []));
  const json = { project: project.folder, suggestions, already_installed: present };
  const offer = [
    ...suggestions.map(describe),
    ...(present.length > 0 ? [`Already installed: ${present.join(", ")}`] : []),
  ];

  const named = options.install && requireSuggested(options.install, fitting.suggestions);
  const asks = !named && !options.yes && !options.json && suggestions.length > 0 && hasTerminal();
  if (asks) progress(offer.join("\n"));
  const wanted = asks ? await choose(suggestions) : (named ?? (options.yes ? suggestions.map(({ name }) => name) : []));
  const chosen = wanted.filter((name) => !installed.has(name));
  if (chosen.length === 0) {
    const next = commandLine(
      "suggest",
      ...(folder ? [folder] : []),
      ...indexFlag(options.index),
      ...(options.project ? ["--project"] : []),
    );
    const closing =
      suggestions.length > 0
        ? `${counted(suggestions.length, "suggestion")}. To install some: ${next} --install NAME…`
        : "There is nothing to suggest.";
    return withFindings(findings, json, () => (asks ? "Nothing was installed." : [...offer, closing].join("\n")));
  }

  if (!asks && !options.json)
    progress(
      suggestions
        .filter(({ name }) => chosen.includes(name))
        .map(describe)
        .join("\n"),
    );
  if (options.project) {
    await addToProjectFile(project.folder, chosen, index.address);
    const sync = commandLine("sync", ...(folder ? [folder] : []));
    const text = `Added ${listed(chosen)} to mcp_registry.json. To install them and write the lock: ${sync}`;
    return withFindings(findings, { ...json, added: chosen }, () => text);
  }
  const outcome = await (await import("./install.ts")).run(chosen, { index: options.index, yes: options.yes });
  return {
    json: { ...json, install: outcome.json, findings },
    text: () => [formatFindings(findings), outcome.text()].filter(Boolean).join("\n\n"),
    failed: outcome.failed,
  };
}

function requireSuggested(names: string[], suggestions: Suggestion[]): string[] {
  const other = names.find((name) => !suggestions.some((suggestion) => suggestion.name === name));
  if (other === undefined) return names;
  throw usageError(
    `${quoted(other)} is not suggested for this project`,
    `Install it by itself: ${commandLine("install", other)}`,
  );
}

function describe({ name, description, reason, roles, untrusted_output, health }: Suggestion): string {
  return [
    `${name} (${health.replace("_", " ")}): ${truncate(oneLine(description), 100)}`,
    `Why: ${reason}.`,
    roles.length > 0
      ? `For the ${roles.length > 1 ? "roles" : "role"} ${listed(roles)}.`
      : 'For no role: an agent gets it through "include".',
    ...(untrusted_output ? ["It returns other people's text, which an agent must treat as data."] : []),
  ].join("\n  ");
}

async function choose(suggestions: Suggestion[]): Promise<string[]> {
  const { multiselect } = await import("@clack/prompts");
  const answer = await multiselect({
    message: "Install which? Space chooses, Enter goes on.",
    options: suggestions.map(({ name }) => ({ value: name, label: printable(name) })),
    required: false,
    output: process.stderr,
  });
  return Array.isArray(answer) ? answer : [];
}
