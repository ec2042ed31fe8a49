// Shows the servers that a project's files ask for, gets the user's consent, and installs them side by side.
import pLimit from "p-limit";
import { error, type Finding, FindingError, findingsOf } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import { reachRows } from "../confine/describe.ts";
import { type LoadedIndex, loadIndex } from "../index/source.ts";
import type { Dialogue } from "../install/dialogue.ts";
import { requireAllowed } from "../policy.ts";
import { type InstalledServer, indexOf } from "../servers/servers.ts";
import { readStore } from "../servers/store.ts";
import { configuredIndex, isUrl, shownAddress } from "../state/config.ts";
import { appendLog } from "../state/log.ts";
import { applyPlan, askAbout, type SyncConsent } from "./apply.ts";
import { describeDefinition, describePlan, secretInFileFindings } from "./describe.ts";
import type { LockedServers } from "./lock-file.ts";
import { lockedServerOf } from "./locked.ts";
import { type Choices, type Plan, planServer, projectIndex } from "./plan.ts";
import { definitionOf, type Project } from "./project.ts";

/** An install mostly waits for the network. */
const INSTALLS_AT_ONCE = 6;

export interface InstallRequest {
  project: Project;
  lock: LockedServers;
  names: string[];
  choicesFor(name: string): Choices;
  /** Set when the user has typed all of it, and so need not be asked. */
  isTyped?: boolean;
}

/** Whether the project takes its entries from an index that the user has chosen, or agreed to for this project. */
export function isIndexTrusted(project: Project): boolean {
  const address = projectIndex(project) ?? configuredIndex();
  const servers = readStore(project.folder).servers();
  return address === configuredIndex() || servers.some((server) => indexOf(server) === address);
}

async function requireConsent(question: string, what: string, { yes, retry }: SyncConsent, dialogue: Dialogue) {
  if (yes || (await dialogue.confirm?.(question, false))) return;
  const why = "A project's file may be a stranger's, so nothing in it is installed or started until you agree.";
  const fix = dialogue.confirm
    ? commandLine(...retry)
    : `Run it in a terminal. Or, if you have read the above and trust it: ${commandLine(...retry, "--yes")}`;
  throw new FindingError(error("PROJECT_NEEDS_SYNC", { what: `You have not agreed to ${what}`, why, fix }));
}

/** Even a request to an address that a stranger chose waits for consent. */
async function agreeToIndex(
  { project, names, lock, isTyped }: InstallRequest,
  consent: SyncConsent,
  dialogue: Dialogue,
) {
  const address = projectIndex(project);
  if (isTyped || !address || names.every((name) => !definitionOf(project, name).use)) return;
  requireAllowed({ index: address });
  if (!isUrl(address) || isIndexTrusted(project)) return;
  dialogue.say(`This project takes its servers from the index ${shownAddress(address)}.`);
  if (!consent.yes && !dialogue.confirm) {
    for (const name of names) {
      const pin = lock.get(name)?.package;
      dialogue.say(describeDefinition(name, definitionOf(project, name)));
      if (pin) dialogue.say(`  Locked: ${quoted(`${pin.name} ${pin.version}`)}`);
    }
  }
  await requireConsent("Read that index?", `the index ${shownAddress(address)}`, consent, dialogue);
}

/** Each index is loaded once, and fetched again at most once. */
function indexLoader(project: Project, findings: Finding[]): (refresh?: boolean) => Promise<LoadedIndex> {
  const loaded = new Map<boolean, Promise<LoadedIndex>>();
  async function load(refresh: boolean) {
    const index = await loadIndex({ index: projectIndex(project), refresh });
    findings.push(...index.findings);
    return index;
  }
  return (refresh = false) => {
    if (!loaded.has(refresh)) loaded.set(refresh, load(refresh));
    return loaded.get(refresh) as Promise<LoadedIndex>;
  };
}

/** The installs run side by side, but their questions come one after the other. */
function oneQuestionAtATime(dialogue: Dialogue): Dialogue {
  const { confirm, say } = dialogue;
  const turn = pLimit(1);
  if (!confirm) return dialogue;
  return { say: (text) => void turn(say, text), confirm: (question, presumed) => turn(confirm, question, presumed) };
}

/** One server's failure does not stop the others. Throws a `FindingError` when the user does not agree. */
export async function installServers(request: InstallRequest, consent: SyncConsent, dialogue: Dialogue) {
  const { project, lock, names, choicesFor, isTyped } = request;
  const findings: Finding[] = [];
  async function forEach<T, R>(items: T[], atOnce: number, step: (item: T) => Promise<R>): Promise<R[]> {
    const results: R[][] = await pLimit(atOnce).map(items, async (item) => {
      try {
        return [await step(item)];
      } catch (cause) {
        findings.push(...findingsOf(cause));
        return [];
      }
    });
    return results.flat();
  }

  await agreeToIndex(request, consent, dialogue);
  const store = readStore(project.folder);
  const context = { project, lock, loadIndex: indexLoader(project, findings) };
  const plans: Plan[] = await forEach(names, INSTALLS_AT_ONCE, (name) =>
    planServer(name, store.get(name), { ...context, choices: choicesFor(name) }),
  );

  if (plans.length > 0) {
    const planned = plans.map(({ server }) => server.name);
    const described = plans.map(async (plan) => [describePlan(plan), ...(await reachRows(plan.server))].join("\n"));
    dialogue.say((await Promise.all(described)).join("\n\n"));
    dialogue.say("These servers run code on your machine. One that is not confined has all of your permissions.");
    if (!isTyped)
      await requireConsent(`Install and run ${listed(planned)}?`, listed(planned.map(quoted)), consent, dialogue).catch(
        (cause) => Promise.reject(new FindingError([...findings, ...findingsOf(cause)])),
      );
    for (const server of planned) appendLog({ event: "confirm", server, question: "project", project: project.folder });
  }

  const agreed = await forEach(plans, 1, (plan) => askAbout(plan, consent, dialogue));
  const inTurn = oneQuestionAtATime(dialogue);
  const entries: LockedServers = new Map();
  const installed: InstalledServer[] = await forEach(agreed, INSTALLS_AT_ONCE, async (plan) => {
    const { server, findings: warnings } = await applyPlan(plan, consent, inTurn);
    findings.push(...plan.warnings, ...secretInFileFindings(plan), ...warnings);
    if (server.kind === "registry") entries.set(server.name, (consent.frozen && plan.locked) || lockedServerOf(server));
    return server;
  });
  return { installed, entries, findings: [...new Set(findings)] };
}
