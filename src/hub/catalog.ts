import { FindingError } from "../findings/finding.ts";
import { isRequired } from "../launch/credentials.ts";
import { needsOf } from "../launch/needs.ts";
import { commandLine } from "../launch/shell.ts";
import { withdrawalOf } from "../launch/withdrawal.ts";
import { loadIndex } from "../local/index/source.ts";
import { indexFlag } from "../local/index-flag.ts";
import { notListed } from "../local/servers/find.ts";
import { readStore } from "../local/servers/store.ts";
import type { Search, SearchResult } from "../search/search.ts";
import { describeOwnTools, jsonResult, type OwnTool, runOwnTool } from "./own-tools.ts";
import type { Source } from "./source.ts";

async function describeEntry(address: string | undefined, name: string): Promise<object> {
  const index = await loadIndex({ index: address });
  const [entry] = index.entries([name]);
  const skill = entry ? undefined : index.read().skills?.[name];
  const install = (...verb: string[]) => commandLine(...verb, name, ...indexFlag(index.address));
  if (skill?.name === name) return { ...skill, kind: "skill", install_command: install("skill", "install") };
  if (!entry) throw new FindingError(notListed(index, name));
  const { display_name, version, description, status, health, tools, token_cost, repository, license } = entry;
  const { deprecated, deprecated_by, security_sensitive, prerequisites, auth } = entry;
  const withdrawn = withdrawalOf(entry);
  return {
    ...{ kind: "server", name, display_name, version, description, status, health, repository, license },
    ...{ deprecated, deprecated_by, withdrawn, security_sensitive, prerequisites, auth, token_cost, tools },
    needs: needsOf(entry).kind,
    also_needs: entry.also_needs,
    credentials: (entry.credentials ?? []).map((credential) => ({
      env_var: credential.env_var,
      description: credential.description,
      help_url: credential.help_url,
      required: isRequired(credential),
    })),
    installed: readStore().has(name),
    install_command: withdrawn ? undefined : install("install"),
  };
}

function searchResultJson({ document, matchedTool }: SearchResult): object {
  const { kind, name, description, tier, health, needs, needs_credentials, deprecated } = document;
  return { kind, name, description, tier, health, needs, needs_credentials, deprecated, matched_tool: matchedTool };
}

/** Tools that search the registry and describe an entry. They only read. */
export function catalogSource(address: string | undefined): Source {
  let built: { stamp: string; search: Search } | undefined;

  async function searchEntries(query: string, limit: number): Promise<object> {
    const [index, { searchOf }] = await Promise.all([
      loadIndex({ index: address }),
      import("../local/index/search.ts"),
    ]);
    if (built?.stamp !== index.stamp) {
      built = { stamp: index.stamp, search: searchOf(index) };
    }
    const { total, results, related, corrected, ignored } = built.search(query, { limit });
    return {
      total,
      results: results.map(searchResultJson),
      ...(related.length > 0 && { related: related.map(searchResultJson) }),
      ...(ignored.length > 0 && { ignored }),
      corrected,
      ...(index.findings.length > 0 && { findings: index.findings }),
    };
  }

  const tools: OwnTool[] = [
    {
      name: "registry_search",
      description: "Search the registry for MCP servers and skills that the user could install. Best first.",
      parameters: {
        query: { type: "string", description: "What it should do, or a name" },
        limit: { type: "integer" },
      },
      required: ["query"],
      readOnly: true,
      run: async ({ query, limit = 10 }: { query: string; limit?: number }) =>
        jsonResult(await searchEntries(query, limit)),
    },
    {
      name: "registry_describe",
      description:
        "Describe a registry entry: its tools, credentials and health, and the command with which the user installs it.",
      parameters: { name: { type: "string" } },
      required: ["name"],
      readOnly: true,
      run: async ({ name }: { name: string }) => jsonResult(await describeEntry(address, name)),
    },
  ];
  return {
    name: "catalog",
    offer: () => ({ tools: describeOwnTools(tools) }),
    request: (_method, params, call) => runOwnTool(tools, params, call),
  };
}
