import { sitePaths } from "../../src/catalog/site/paths.ts";
import { byCodeUnit } from "../../src/findings/text.ts";
import type { HealthState } from "../../src/formats/types.ts";
import { servers } from "./catalog.ts";

export const STATUS_PAGE_SIZE = 100;

const TROUBLE_FIRST: HealthState[] = ["failing", "drifted", "unchecked", "auth_required", "passing"];
const rank = (state: HealthState = "unchecked") => TROUBLE_FIRST.indexOf(state);

export const serversByTrouble = servers.toSorted(
  (a, b) => rank(a.health) - rank(b.health) || byCodeUnit(a.name, b.name),
);

/** Each state with its number of servers, and the path of the row where they begin. */
export const stateTiles = TROUBLE_FIRST.map((state) => {
  const first = serversByTrouble.findIndex(({ health }) => health === state);
  const page = Math.floor(first / STATUS_PAGE_SIZE) + 1;
  return {
    state,
    count: servers.filter(({ health }) => health === state).length,
    firstName: serversByTrouble[first]?.name,
    path: `${sitePaths.status}${page > 1 ? `${page}/` : ""}#${state}`,
  };
});
