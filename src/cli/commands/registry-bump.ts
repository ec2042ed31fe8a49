import { join } from "node:path";
import { chosenNames, readEntries } from "../../catalog/chosen-entries.ts";
import { readHistory } from "../../catalog/load.ts";
import { formatDiff } from "../../contract/diff-text.ts";
import { oneLine } from "../../findings/text.ts";
import { writeTextFile } from "../../formats/files.node.ts";
import { toJsonText } from "../../formats/json-value.ts";
import { readSettings, requireRegistryRoot } from "../../formats/registry-folder.node.ts";
import { BRIDGE_NAME } from "../../launch/bridge.ts";
import { describeTreeChange } from "../../manifest/release/tree.ts";
import { BRIDGE_PIN_FILE, findBridgeBump, readBridgePin } from "../../review/bump/bridge.ts";
import { bumpedEntry } from "../../review/bump/edit.ts";
import { findBumps } from "../../review/bump/find.ts";
import { type Outcome, progress, withFindings } from "../outcome.ts";

export async function run(
  asked: string[],
  options: { root?: string; write?: boolean; allowNetwork?: boolean },
): Promise<Outcome> {
  const root = requireRegistryRoot(options.root);
  const { entries, findings } = readEntries(root, chosenNames(root, asked));
  const found = await findBumps(
    entries.map((entry) => ({ ...entry, history: readHistory(root, entry.manifest.name) })),
    {
      now: new Date(),
      allowNetwork: options.allowNetwork,
      privateHosts: readSettings(root).private_hosts,
      onProgress: progress,
    },
  );

  const results = found.map(({ contract, lock, ...result }, place) => {
    const entry = entries[place];
    if (!contract || !entry) return result;
    const { files, ...bumped } = bumpedEntry(entry, contract, lock);
    if (options.write) for (const [path, text] of Object.entries(files)) writeTextFile(join(root, path), text);
    return { ...result, package: contract.package, ...bumped };
  });
  const bridgePin = asked.length === 0 ? readBridgePin(root) : undefined;
  const bridge = bridgePin && (await findBridgeBump(bridgePin, { now: new Date() }));
  if (options.write && bridge?.pin) writeTextFile(join(root, BRIDGE_PIN_FILE), toJsonText(bridge.pin));

  return withFindings(findings, { results, bridge }, () => {
    const lines = results.map((result) => {
      const line = `${result.name}: ${result.state}. ${oneLine(result.reason)}`;
      if (!("version" in result)) return line;
      const details = [formatDiff(result), ...(result.tree ?? []).map(describeTreeChange)].join("\n");
      return `${line} Its version becomes ${result.version}.\n${details.replace(/^/gm, "  ")}`;
    });
    if (bridge) lines.push(`${BRIDGE_NAME}: ${bridge.state}. ${oneLine(bridge.reason)}`);
    const hasUnwritten = !options.write && [...results, bridge].some((result) => result?.state === "bumped");
    return [...lines, ...(hasUnwritten ? ["Nothing was written: add --write."] : [])].join("\n");
  });
}
