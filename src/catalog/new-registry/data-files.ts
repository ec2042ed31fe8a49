import { toJsonText } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import { packageRoot } from "../../formats/package-root.node.ts";
import { defaultSettings, repositoryUrl, schemaUrl } from "../../formats/settings.ts";
import type { Settings } from "../../formats/types.ts";
import { readTaxonomy } from "../../manifest/registry-files.node.ts";
import { indexText } from "../index.ts";

const README = `# MCP registry

The MCP servers that are approved here. Each has a folder in \`registry/servers/\`.

| To | Do this |
| --- | --- |
| use the registry | \`hive-mcp config --index-url ADDRESS/registry_index.json\` |
| approve a server of an upstream registry | add its name to \`include\` in \`registry/settings.json\`, and run \`hive-mcp registry pull --write\` |
| list a server of your own | \`hive-mcp init --npm PACKAGE\` |

[The guide](${repositoryUrl(defaultSettings)}/blob/${defaultSettings.branch}/docs/private-registry.md) has the rest.
`;

/** A skill's digest depends on its line endings. */
const GIT_ATTRIBUTES = `* text=auto eol=lf
registry_index.json linguist-generated
registry/history/** linguist-generated
`;

/** The files of an empty registry, by their paths. It starts with this package's categories and tags. */
export function dataFiles(settings: Settings): Record<string, string> {
  const taxonomy = { ...readTaxonomy(packageRoot), $schema: schemaUrl("taxonomy") };
  return {
    [layout.settings]: toJsonText({ $schema: schemaUrl("settings"), ...settings }),
    [layout.taxonomy]: toJsonText(taxonomy),
    [`${layout.servers}/.gitkeep`]: "",
    [layout.index]: indexText({ format_version: 1, servers: {}, skills: {}, packs: [] }),
    "README.md": README,
    ".gitattributes": GIT_ATTRIBUTES,
    ".gitignore": "/dist/\n/node_modules\n",
  };
}
