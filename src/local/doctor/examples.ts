import { join } from "node:path";
import { counted, quoted } from "../../findings/text.ts";
import type { Lock, Manifest } from "../../formats/types.ts";
import { commandLine } from "../../launch/shell.ts";
import { sandboxProblem } from "../../process/sandbox.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { readVersionedFile } from "../state/private-files.ts";
import { type Check, judged, notChecked, skipped } from "./check.ts";

/**
 * Tells "starts" from "works". An example may write, so it never runs against the installation: the same release is
 * installed afresh in the sandbox, with fake credentials and empty folders.
 */
export async function checkExamples(server: InstalledServer, timeout: number | undefined): Promise<Check> {
  const { name, manifest, folder } = server;
  if (!manifest.examples?.length) return skipped("it starts; it has no examples to show that it works");
  const examples = counted(manifest.examples.length, "example");
  if (await sandboxProblem("guarded"))
    return notChecked(`it starts; there is no sandbox here to run its ${examples} in`);

  const { probeEntry } = await import("../../probe/probe.ts");
  const { health, evidence, findings } = await probeEntry(
    { manifest: manifest as Manifest, lock: readVersionedFile<Lock>(join(folder, "lock.json")) },
    {
      now: new Date(),
      own: { folder, sandbox: true },
      pin: manifest.package,
      timeoutMs: timeout && timeout * 1000,
      skipsObservation: true,
    },
  );
  const failure = findings.find(({ code }) => code === "PROBE_EXAMPLE_FAILED");
  if (failure) {
    const why = `${quoted(name)} lists its tools, but they may not work on this machine.`;
    return judged("", [{ ...failure, at: undefined, why, fix: commandLine("update", name) }]);
  }
  if (evidence?.examples?.length !== manifest.examples.length)
    return notChecked(`it starts; its ${examples} could not run in the sandbox: ${health.reason}`);
  return judged(`it works: ${examples} passed in the sandbox, apart from your data and keys`);
}
