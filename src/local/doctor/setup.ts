import { oneLine } from "../../findings/text.ts";
import { needsOf, stepsByHand } from "../../launch/needs.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { type Check, judged, notChecked } from "./check.ts";

/** They are sentences, which no program can check. A server may list its tools without them, and fail at the first call. */
export function checkPrerequisites({ manifest }: InstalledServer): Check {
  // A browser sign-in shows in the connection's own check.
  const steps = [...(manifest.prerequisites ?? []), ...stepsByHand(needsOf({ also_needs: manifest.also_needs }))];
  return steps.length > 0 ? notChecked(`see to this yourself: ${oneLine(steps.join(" "))}`) : judged("none");
}
