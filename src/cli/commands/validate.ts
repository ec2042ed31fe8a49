import { validatePaths } from "../../catalog/validate-paths.ts";
import { tallyFindings } from "../../findings/print.ts";
import { counted } from "../../findings/text.ts";
import { requireRegistryRoot } from "../../formats/registry-folder.node.ts";
import { fixFiles } from "../../manifest/autofix.node.ts";
import { type Outcome, withFindings } from "../outcome.ts";

interface Options {
  online?: boolean;
  fix?: boolean;
  root?: string;
}

/** One fix can reveal another problem, as when `"licence": "mit"` becomes `"license"`. */
const MAX_PASSES = 5;

export async function run(paths: string[], options: Options): Promise<Outcome> {
  const root = options.root !== undefined || paths.length === 0 ? requireRegistryRoot(options.root) : undefined;
  const check = () => validatePaths(paths.length || !root ? paths : [root], new Date(), root);

  let checked = check();
  const fixed = new Set<string>();
  for (let pass = 0; options.fix && pass < MAX_PASSES; pass++) {
    const files = fixFiles(checked.findings);
    if (files.length === 0) break;
    for (const file of files) fixed.add(file);
    checked = check();
  }

  const online = options.online
    ? await (await import("../../catalog/validate-online.ts")).validateOnline(checked.entries)
    : [];
  const findings = [...checked.findings, ...online];
  const fixable = options.fix ? 0 : findings.filter(({ autofix }) => autofix).length;
  return withFindings(findings, options.fix ? { fixed: [...fixed] } : {}, () =>
    [
      ...[...fixed].map((file) => `Fixed ${file}`),
      `Checked ${counted(checked.count, "entry", "entries")}: ${tallyFindings(findings)}.${fixable ? ` --fix can fix ${fixable}.` : ""}`,
      ...(paths.length === 0 && checked.count > 1 && findings.length > 0
        ? ["That is the whole registry. To check only your entry: hive-mcp validate registry/servers/NAME"]
        : []),
    ].join("\n"),
  );
}
