import { rmSync } from "node:fs";
import { type Finding, FindingError, findingsOf, hasErrors, isError } from "../../findings/finding.ts";
import { truncate } from "../../findings/text.ts";
import { readJsonDocument } from "../../formats/files.node.ts";
import { locate } from "../../formats/json-document.ts";
import type { Contract } from "../../formats/types.ts";
import type { ProbeResult } from "../../probe/probe.ts";
import type { ProbeOptions } from "../../probe/probe-options.ts";
import { toolSummaries } from "../../probe/record.ts";
import { validatePaths } from "../validate-paths.ts";
import { composeManifest, tagsAmong } from "./compose.ts";
import { describeDraft } from "./describe.ts";
import { Destination, unplaced } from "./destination.ts";
import { type Details, type Draft, firstKnown } from "./draft.ts";
import { guessesFrom } from "./guesses.ts";
import { entryNameOf } from "./naming.ts";
import { withDraftedPermissions } from "./permissions.ts";
import { type Asker, askForTheRest, guessTheRest } from "./settle.ts";
import { describeUser } from "./surroundings.ts";
import { tryDraft } from "./try-draft.ts";

export interface InitOptions {
  /** The registry to write into, if there is one. */
  root?: string;
  /** The details from the user's flags, which override every other source. */
  given: Details;
  asker?: Asker;
  probe: ProbeOptions;
}

export interface NewEntry {
  folder: string;
  files: string[];
  contract?: Contract;
  findings: Finding[];
}

function refuse(faults: Finding[]): void {
  if (faults.length > 0) throw new FindingError(faults);
}

const detailsFromServer = ({ serverInfo }: ProbeResult): Details => ({
  name: serverInfo?.name && entryNameOf(serverInfo.name),
  displayName: serverInfo?.title && truncate(serverInfo.title, 200),
  description: serverInfo?.description && truncate(serverInfo.description, 1000),
  docsUrl: /^https?:\/\/\S+$/.exec(serverInfo?.websiteUrl ?? "")?.[0],
});

/** Starts a server and writes its entry. If the entry would not be valid, nothing is written. */
export async function initEntry(source: Draft, options: InitOptions): Promise<NewEntry> {
  try {
    return await writeEntry(source, options);
  } catch (cause) {
    // What the draft left out may be why it failed.
    throw new FindingError([...findingsOf(cause), ...source.findings.map(unplaced)]);
  }
}

async function writeEntry(source: Draft, { root, given, asker, probe }: InitOptions): Promise<NewEntry> {
  const destination = new Destination(root, probe.now);
  const { privateHosts, taxonomy } = destination;
  const described = await describeDraft(source, privateHosts);
  // A launch that the registry would refuse is not started, and a wrong flag is reported before the wait.
  refuse(destination.faults(composeManifest(described, given)));
  refuse(destination.clashes(given.name ?? (asker ? undefined : described.details.name)));

  const named = { ...described, details: firstKnown({ name: given.name }, { name: described.details.name }) };
  const probeOptions = { ...probe, privateHosts, env: { ...source.values, ...probe.env } };
  const { draft, probed } = await withDraftedPermissions(await tryDraft(named, probeOptions), probeOptions);
  const { login, email } = await describeUser(root);
  const fromHere = { maintainer: login, tags: tagsAmong(draft.keywords, taxonomy) };
  const known = firstKnown(given, described.details, detailsFromServer(probed), fromHere);
  const situation = { draft, destination, guesses: guessesFrom(draft, known, probed, email) };
  const { details, findings: guessed } = asker
    ? { details: await askForTheRest(known, situation, asker), findings: [] }
    : guessTheRest(known, situation.guesses);

  const { contract } = probed;
  const manifest = composeManifest(draft, details, toolSummaries([], contract?.tools ?? []));
  refuse([...destination.faults(manifest), ...destination.clashes(manifest.name)]);
  const folder = destination.folderOf(manifest.name);
  const files = destination.write(manifest, contract, probed.lock);

  // Some rules, such as the one against listing a server twice, compare the entry with the others.
  const { findings: validated } = validatePaths([folder], probe.now);
  if (hasErrors(validated)) {
    rmSync(folder, { recursive: true });
    refuse(validated.filter(isError).map(unplaced));
  }
  const notes = locate(
    [...draft.findings, ...probed.findings, ...guessed],
    readJsonDocument(`${folder}/manifest.json`),
  );
  return { folder, files, contract, findings: [...validated, ...notes] };
}
