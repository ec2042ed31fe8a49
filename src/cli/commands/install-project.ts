import { type Finding, usageError } from "../../findings/finding.ts";
import { listed } from "../../findings/text.ts";
import { shownPath } from "../../formats/files.node.ts";
import { shadowWarningsOf } from "../../local/agent-servers.ts";
import { readAgent } from "../../local/agents.ts";
import { entriesNamed, indexWith, settingsFor } from "../../local/install/plan.ts";
import { type Addition, addToProject, withIndex } from "../../local/project/add.ts";
import { isIndexTrusted } from "../../local/project/install-servers.ts";
import { projectIndex } from "../../local/project/plan.ts";
import { declares, type Project, projectOf } from "../../local/project/project.ts";
import { knownListing } from "../../local/servers/servers.ts";
import { readStore } from "../../local/servers/store.ts";
import { entryOfPackage, unlistedName } from "../../local/unlisted/listed.ts";
import { parsePackageSource } from "../../local/unlisted/source.ts";
import { terminalDialogue } from "../dialogue.ts";
import { type Outcome, withFindings } from "../outcome.ts";
import { settingsFrom } from "../settings.ts";
import type { InstallOptions } from "./install.ts";

/** What the names stand for: a server that the file has, a package, or the entries of the project's index. */
async function additionsFor(project: Project, names: string[], options: InstallOptions): Promise<Addition[]> {
  const { as, args, timeout, force } = options;
  const choices = { args, timeout, force, version: options.version?.replace(/^v(?=\d)/, "") };
  const settings = await settingsFrom(options);
  const [first = ""] = names;
  const canReadIndex = options.index !== undefined || options.yes || isIndexTrusted(project);
  if (names.length === 1 && !as && declares(project, first)) {
    const use = project.selection.servers?.[first]?.use ?? first;
    const known = readStore(project.folder).get(first)?.manifest.credentials;
    const credentials =
      known ?? (canReadIndex ? (await indexWith([], projectIndex(project))).entry(use)?.credentials : []);
    return [{ ...choices, name: first, settings, credentials }];
  }
  if (!canReadIndex)
    throw usageError(
      "You have not agreed to this project's index yet",
      "Run `hive-mcp sync` first, or name it with --index.",
    );
  const index = await indexWith(names, projectIndex(project));
  const targets = [...new Set(names)].flatMap((word): Pick<Addition, "name" | "use" | "credentials">[] => {
    const spec = parsePackageSource(word);
    if (!spec) return entriesNamed(index, [word]).map(({ name, credentials }) => ({ name, use: name, credentials }));
    const entry = entryOfPackage(index, spec);
    const use = entry && !spec.version ? entry.name : word;
    return [{ name: entry?.name ?? unlistedName(index, spec), use, credentials: entry?.credentials }];
  });
  if (targets.length > 1 && (choices.version || as || args || options.header || options.secretHeader))
    throw usageError("--version, --as, arguments and headers are for one server", "Install that server by itself.");
  const settingsOf = settingsFor(targets, settings);
  const distinct = new Map(targets.map((target) => [as ?? target.name, target]));
  return [...distinct].map(([name, target]) => ({ ...choices, ...target, name, settings: settingsOf(target) }));
}

export async function installInProject(
  names: string[],
  options: InstallOptions,
  withArguments: (finding: Finding) => Finding,
): Promise<Outcome> {
  if (options.client)
    throw usageError(
      "--project does not go with --client",
      "Point the client at `hive-mcp serve --agent DIR`, which serves the project.",
    );
  if (options.transport || options.roles)
    throw usageError("A project's file has no place for --transport or --roles", "Leave them out.");
  const project = projectOf(readAgent("."));
  const { index, as, version } = options;
  const additions = await additionsFor(withIndex(project, index), names, options);
  const flags = Object.entries({ "--as": as, "--version": version, "--index": index }).filter(([, value]) => value);
  const retry = ["install", ...names, "--project", ...(flags.flat() as string[]), ...(options.yes ? ["--yes"] : [])];
  const { installed, findings, keptLocal } = await addToProject(
    project,
    { additions, index },
    { ...options, retry },
    terminalDialogue(),
  );
  const installedNames = installed.map(({ name }) => name);
  findings.push(...shadowWarningsOf(readAgent("."), installedNames));

  const servers = additions.map(({ name }) => {
    const server = installed.find((one) => one.name === name);
    const tools = server && knownListing(server)?.tools.map((tool) => tool.name);
    return { name, version: server?.version, status: server ? "installed" : "failed", tools, clients: [] };
  });
  const closing = [
    ...(keptLocal.length > 0 ? [`Kept on this machine, and not written in the file: ${listed(keptLocal)}.`] : []),
    "Commit mcp_registry.json and mcp_registry.lock.json. A teammate then runs `hive-mcp sync`.",
    `Next: point your client at \`hive-mcp serve --agent ${shownPath(project.folder)}\`.`,
  ];
  return withFindings(findings.map(withArguments), { project: project.folder, servers }, () =>
    [
      ...servers.map(({ name, version, status }) =>
        status === "installed" ? `Installed ${name} ${version} for this project.` : `${name} was not installed.`,
      ),
      ...(installed.length > 0 ? closing : []),
    ].join("\n"),
  );
}
