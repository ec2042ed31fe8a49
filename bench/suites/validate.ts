import { join } from "node:path";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import { corpusServers, hasCorpus, readAndParse, writeRegistry } from "../corpus.ts";
import { compareRuns, hiveMcp, type Suite } from "../measure.ts";

export const run: Suite = async function* (scratch) {
  if (hasCorpus) {
    const manifests = corpusServers().map(({ manifest }) => manifest);
    const root = writeRegistry(join(scratch, "corpus"), manifests);
    yield compareRuns(`validate ${manifests.length} entries`, hiveMcp(["validate"], { cwd: root, status: 1 }), {
      against: readAndParse(root),
      baseline: "read and parse",
      atMost: 8,
      rounds: 7,
    });
    const one = layout.manifest(manifests[0]?.name ?? "");
    yield compareRuns("validate one file among them", hiveMcp(["validate", one], { cwd: root }), { atMost: 5 });
  }
  const inProject = { cwd: packageRoot };
  yield compareRuns(
    "validate one real entry, with its contract",
    hiveMcp(["validate", layout.entry("playwright")], inProject),
    { atMost: 5 },
  );
  yield compareRuns("validate the real entries", hiveMcp(["validate"], inProject));
  yield compareRuns(
    "registry index, real entries",
    hiveMcp(["registry", "index", "--out", join(scratch, "index.json")], inProject),
  );
};
