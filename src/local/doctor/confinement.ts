import { warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { choicesOf } from "../confine/choices.ts";
import { Refusals } from "../confine/refusals.ts";
import { pathsInArguments, pathsInValues } from "../confine/settings.ts";
import { confinementOf, describeConfinement } from "../confine/status.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { type Check, judged, skipped } from "./check.ts";

/** Call it after the server has been started, which works out what it can reach now. */
export async function checkConfinement(server: InstalledServer): Promise<Check> {
  const confinement = await confinementOf(server);
  if (!confinement) return skipped("nothing of it runs on this machine");
  const note = describeConfinement(confinement);
  const named = [...pathsInValues(server), ...pathsInArguments(server), ...choicesOf(server).allow_paths];
  if (confinement.confined) return judged(note, Refusals.of(server)?.standing(named));
  const { fix } = confinement;
  if (!fix || !choicesOf(server).confine) return skipped(note);
  const what = `${quoted(server.name)} is ${note}`;
  return judged(note, [warning("SERVER_NOT_CONFINED", { what, why: "It runs with all of your permissions.", fix })]);
}
