import { existsSync, rmSync } from "node:fs";
import { clientLabel } from "../../clients/clients.ts";
import type { ClientEntry } from "../../clients/entries.ts";
import type { Input } from "../../clients/server-config.ts";
import { isSameJson } from "../../contract/canonical.ts";
import { error, type Finding, FindingError, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { realPath, shownPath, writeTextFile } from "../../formats/files.node.ts";
import { type ClientRecord, setClientRecord } from "../clients/records.ts";
import { addressKey, statePath } from "../state/home.ts";
import { withLock } from "../state/lock.ts";
import { readVersionedFile, writeVersionedFile } from "../state/private-files.ts";
import { requireUntracked } from "../state/secret-files.ts";
import { type ConfigPlace, configIn, entriesIn, savedText, withEntry } from "./config-file.ts";

/** What one run of `connect` did to a file. */
interface Edit {
  /** Left out when there was no file. */
  before?: string;
  after: string;
  /** Our records of the entries that `install --client` had written, and that were taken out. */
  records: ClientRecord[];
}

/** It holds the config's secrets, so it lies in a folder that git is told to ignore. */
const editsPath = (file: string): string => statePath("hub", "connected", `${addressKey(file)}.json`);

const readEdits = (file: string): Edit[] => readVersionedFile<{ edits: Edit[] }>(editsPath(file))?.edits ?? [];

/** Changes the file so that `undoConnect` can bring it back. Call it under the lock. */
export function writeUndoably(file: string, edit: Edit): void {
  if (edit.after === edit.before) return;
  requireUntracked(editsPath(file));
  // The copy comes first, so that a kill in between loses nothing.
  writeVersionedFile(editsPath(file), { file, edits: [...readEdits(file), edit] });
  writeTextFile(file, edit.after);
  for (const { server } of edit.records) setClientRecord(server, file);
}

/** Takes back each entry's change, except where the user has changed that entry since. */
function undoEntries(place: ConfigPlace, edit: Edit, current: string, keptNames: Set<string>): string {
  const [before, after, now] = [entriesIn(place, edit.before), entriesIn(place, edit.after), entriesIn(place, current)];
  const inputs = [configIn(place, edit.before).inputs ?? []].flat() as Input[];
  let text = current;
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    const entry = before.get(name) as ClientEntry | undefined;
    if (isSameJson(entry, after.get(name)) || isSameJson(entry, now.get(name))) continue;
    const needed = inputs.filter(({ id }) => JSON.stringify(entry)?.includes(`\${input:${id}}`));
    if (isSameJson(after.get(name), now.get(name))) text = withEntry(place, text, name, entry, needed);
    else keptNames.add(name);
  }
  return text;
}

const nothingToUndo = ({ client, scope, file }: ConfigPlace): FindingError =>
  new FindingError(
    error("CONNECT_NOTHING_TO_UNDO", {
      what: `hive-mcp has not connected ${clientLabel(client)} through ${shownPath(file)}`,
      why: "There is no earlier copy of that file.",
      fix:
        scope === "user"
          ? "If it was a project's config, add --scope project."
          : "Run it in the folder that you connected.",
    }),
  );

/** Takes back every `connect` of this file. `isExact` says that the file is now byte for byte as it was. */
export const undoConnect = (place: ConfigPlace): Promise<{ isExact: boolean; findings: Finding[] }> =>
  withLock(() => {
    const { file } = place;
    const edits = readEdits(file);
    if (edits.length === 0) throw nothingToUndo(place);
    const keptNames = new Set<string>();
    const text = edits.reduceRight<string | undefined>(
      (current, edit) =>
        current === edit.after || current === undefined ? edit.before : undoEntries(place, edit, current, keptNames),
      savedText(file),
    );
    if (text !== undefined) writeTextFile(file, text);
    else if (existsSync(file)) rmSync(realPath(file));
    for (const record of edits.flatMap(({ records }) => records))
      if (!keptNames.has(record.server)) setClientRecord(record.server, file, record);
    rmSync(editsPath(file));
    const findings = [...keptNames].map((name) =>
      warning("CLIENT_ENTRY_CONFLICT", {
        file: shownPath(file),
        what: `The entry ${quoted(name)} is kept as it is now`,
        why: "You have changed it since it was connected.",
        fix: "If you do not want it, take it out in an editor.",
      }),
    );
    return { isExact: text === edits[0]?.before, findings };
  });
