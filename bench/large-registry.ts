import { join } from "node:path";
import { recordRelease, recordRun } from "../src/catalog/history.ts";
import { launchDigest } from "../src/catalog/launch-digest.ts";
import { isError } from "../src/findings/finding.ts";
import { timestamp } from "../src/formats/json-value.ts";
import { layout } from "../src/formats/layout.ts";
import { DAY_MS } from "../src/formats/time.ts";
import type { Contract, HealthRun, Manifest } from "../src/formats/types.ts";
import { launchedPackage } from "../src/launch/blocks.ts";
import { checkManifestText } from "../src/manifest/check.ts";
import { type CorpusServer, corpusServers, writeRegistry, writeScratchJson } from "./corpus.ts";

/** The same entry under a name and a package of its own. */
function renamed(manifest: Manifest, suffix: string): Manifest {
  const name = manifest.name + suffix;
  const { stdio, http, install = {} } = manifest;
  if (!stdio) return { ...manifest, name, http: { url: `${http?.url}?entry=${name}` } };
  const [ecosystem = "npm"] = Object.keys(install);
  return {
    ...manifest,
    name,
    install: { [ecosystem]: `${name}-package` },
    stdio: { ...stdio, args: stdio.args?.with(-1, `${name}-package`) },
  };
}

/** Made up for its size, from the schemas that the corpus has. Nothing was started. */
function contractFor(manifest: Manifest, { tool_schemas = [] }: CorpusServer, resolved_at: string): Contract {
  const spec = launchedPackage(manifest);
  const schemas = new Map(tool_schemas.map(({ name, inputSchema }) => [name, inputSchema]));
  const usual = {
    type: "object",
    properties: { query: { type: "string", description: "What to look for" } },
    required: ["query"],
  };
  const tools = manifest.tools.map((tool) => ({ ...tool, inputSchema: schemas.get(tool.name) ?? usual }));
  return {
    format_version: 1,
    ...(spec && {
      package: {
        ecosystem: spec.ecosystem,
        name: spec.name,
        version: "1.0.0",
        digest: `sha256:${"0".repeat(64)}`,
        resolved_at,
      },
    }),
    protocol_version: "2025-11-25",
    tokens: { total: tools.length * 100, tools: Object.fromEntries(tools.map(({ name }) => [name, 100])) },
    tools,
  };
}

/** Writes the corpus's valid entries so many times over, each with a contract and 90 days of history. Gives their names. */
export function writeLargeRegistry(root: string, times: number): string[] {
  const now = new Date();
  const runs = Array.from(
    { length: 90 },
    (_, day): HealthRun => ({ at: timestamp(new Date(+now - (90 - day) * DAY_MS)), state: "passing" }),
  );
  const [first = "", last = ""] = [runs[0]?.at, runs.at(-1)?.at];
  const valid = corpusServers().filter(
    ({ manifest }) => !checkManifestText(JSON.stringify(manifest), "", { now }).findings.some(isError),
  );

  const manifests = Array.from({ length: times }, (_, copy) => (copy === 0 ? "" : `-v${copy}x`)).flatMap((suffix) =>
    valid.map((server) => {
      const manifest = renamed(server.manifest, suffix);
      const contract = contractFor(manifest, server, first);
      const checked = recordRun(undefined, {
        at: last,
        health: { state: "passing", start_ms: 400 },
        launchDigest: launchDigest(manifest, contract),
      });
      writeScratchJson(join(root, layout.contract(manifest.name)), contract);
      writeScratchJson(join(root, layout.history(manifest.name)), {
        ...recordRelease(checked, manifest, contract, first),
        first_seen_at: first,
        runs,
      });
      return manifest;
    }),
  );
  writeRegistry(root, manifests);
  return manifests.map(({ name }) => name);
}
