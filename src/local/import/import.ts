import type { FoundServer } from "../../clients/read.ts";
import { warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import type { StoredIndex } from "../index/cache.ts";
import type { Dialogue } from "../install/dialogue.ts";
import { lookalikeFindings } from "../unlisted/listed.ts";
import { formatPackageSource } from "../unlisted/source.ts";
import { importToMachine, type MachineOptions, markPresent } from "./machine.ts";
import { inheritedFindings, secretArgumentFindings } from "./notices.ts";
import { asCopy, type ImportChoices, type ImportedServer, type ImportPlan, isPending, planServers } from "./plan.ts";
import { importToProject, planForProject, projectChoices } from "./project.ts";

export const isUnlistedPin = (server: ImportedServer): boolean =>
  isPending(server) && Boolean(server.pin && !server.pin.entry);

/** What an import would do, with all that the user should know before agreeing. It changes nothing. */
export async function planImport(found: FoundServer[], file: string, choices: ImportChoices): Promise<ImportPlan> {
  const general = await planServers(found, {
    ...choices,
    ...(choices.project && projectChoices(choices.project, choices)),
  });
  const plan = choices.project ? planForProject(general, choices.project) : await markPresent(general, file);
  const servers = plan.servers.map((server) => {
    if (!isPending(server)) return server;
    const { name, pin, manifest, transport, findings } = server;
    const lookalikes = pin && !pin.entry ? lookalikeFindings(plan.index as StoredIndex, pin.spec) : [];
    const secrets = choices.project ? [] : secretArgumentFindings(name, pin ?? manifest[transport] ?? {});
    return { ...server, findings: [...lookalikes, ...findings, ...secrets] };
  });
  const inherited = inheritedFindings(servers.filter(isPending).map(({ manifest }) => manifest));
  return { ...plan, servers, findings: [...plan.findings, ...inherited] };
}

/** The plan with each unlisted package copied, and with the way to pin it later. `retry` is the command that was run. */
export function withoutUnlistedPins(plan: ImportPlan, retry: string[]): ImportPlan {
  const servers = plan.servers.map((server) => {
    const { name, pin, findings } = server;
    if (!isPending(server) || !pin || pin.entry) return server;
    const offer = warning("IMPORT_NOT_PINNED", {
      what: `${quoted(name)} runs ${formatPackageSource(pin.spec)}, which is not listed, and is kept as you wrote it`,
      why: "It can be pinned too, with a locked tree, a malware look-up and a record of its tools.",
      fix: `${commandLine("remove", name, ...(plan.project ? ["--project"] : []))} && ${commandLine(...retry, "--yes")}`,
    });
    return asCopy(server, [...findings.filter(({ code }) => code === "SERVER_LOOKALIKE"), offer]);
  });
  return { ...plan, servers };
}

export const importServers = (
  plan: ImportPlan,
  options: MachineOptions,
  dialogue: Dialogue,
): Promise<ImportedServer[]> =>
  plan.project ? importToProject(plan, plan.project, options.file) : importToMachine(plan, options, dialogue);
