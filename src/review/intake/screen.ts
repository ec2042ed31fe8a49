import { composeManifest } from "../../catalog/init/compose.ts";
import type { Destination } from "../../catalog/init/destination.ts";
import { type Draft, firstKnown } from "../../catalog/init/draft.ts";
import { draftFromServer } from "../../catalog/init/server-json.ts";
import { dateFlagOf, packageCommandOf } from "../../ecosystems/package-command.ts";
import { formatPackageSpec } from "../../ecosystems/package-spec.ts";
import { FindingError, messageOf } from "../../findings/finding.ts";
import type { Manifest } from "../../formats/types.ts";
import { isSecret } from "../../launch/credentials.ts";
import { foreignSignIn } from "./evidence.ts";
import { badRecord, type SourceRecord } from "./record.ts";
import { reasonOf, type Setback, setback } from "./setback.ts";
import { serverKeysOf, type Taken } from "./taken.ts";

/** A record that passed every check that needs no network. */
export interface Screened {
  record: SourceRecord;
  draft: Draft;
  /** With no tools yet. */
  manifest: Manifest;
}

/** The date of the dependencies is ours to choose, so the source's is taken out of the launch. */
function withoutDate(draft: Draft): Draft {
  const command = packageCommandOf(draft.block);
  if (!command) return draft;
  const args = (draft.block.args ?? []).map((arg, at) =>
    at === command.specIndex ? arg.replace(/\+\d{14}$/, "") : arg,
  );
  const date = dateFlagOf(command);
  if (date && args[date.index] === date.value) args.splice(date.index - 1, 2);
  else if (date) args.splice(date.index, 1);
  const install = { [command.spec.ecosystem]: formatPackageSpec(command.spec) };
  return { ...draft, install, block: { ...draft.block, args } };
}

function clashOf({ record, manifest }: Screened, taken: Taken): Setback | undefined {
  const duplicate = taken.duplicateOf(serverKeysOf(manifest));
  if (duplicate) {
    const reason = `It is a duplicate of "${duplicate}", which runs the same package or URL`;
    const fix = `Nothing, if "${duplicate}" is your server. Open a pull request to improve that entry.`;
    return { ...setback("refused", record, { code: "INTAKE_DUPLICATE", reason, fix }), rival: duplicate };
  }
  const lookalike = taken.lookalikeOf(manifest.name);
  if (!lookalike) return undefined;
  const reason = `Its name "${manifest.name}" is a look-alike of "${lookalike}", so users could install one for the other`;
  const fix = "Publish it under a name that has its maker in it, or submit the entry yourself.";
  return { ...setback("refused", record, { code: "INTAKE_LOOKALIKE", reason, fix }), rival: lookalike };
}

function screen(record: SourceRecord, destination: Destination, taken: Taken): Screened | Setback {
  if (record.status !== "active") {
    const reason = `The source lists it as ${record.status}`;
    return setback("refused", record, { code: "INTAKE_RETIRED", reason, fix: "Publish an active release." });
  }
  const draft = withoutDate(draftFromServer(record.server));
  const manifest = composeManifest(draft, firstKnown(draft.details));
  const [fault] = destination.faults(manifest);
  if (fault) return setback("refused", record, reasonOf(fault));
  // A record may call a key "not secret", so any value that only the user can know counts as one.
  const wantsKey = draft.credentials.some((one) => isSecret(one) || one.default === undefined);
  const foreign = wantsKey && foreignSignIn(record.source, manifest);
  if (foreign) return setback("refused", record, foreign);
  const screened = { record, draft, manifest };
  return clashOf(screened, taken) ?? screened;
}

/** Judges a record with no network. Whatever is wrong with it, it does not throw. */
export function screenRecord(record: SourceRecord, destination: Destination, taken: Taken): Screened | Setback {
  try {
    return screen(record, destination, taken);
  } catch (cause) {
    return badRecord(record, cause instanceof FindingError ? (cause.findings[0]?.what ?? "") : messageOf(cause));
  }
}
