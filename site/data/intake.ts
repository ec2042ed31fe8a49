import type { IntakeSummary } from "../../src/catalog/site/intake-summary.ts";
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { codesByArea } from "../../src/findings/codes.ts";
import { readBuilt } from "./catalog.ts";

export const REFUSALS_PER_PAGE = 200;

export const intake: IntakeSummary = JSON.parse(readBuilt(sitePaths.intakeData));
export const hasIntake = intake.sources.length > 0;

const meanings = new Map(Object.values(codesByArea).flatMap((codes) => Object.entries<string>(codes)));
const counts = new Map<string, number>();
for (const { code } of intake.refused) counts.set(code, (counts.get(code) ?? 0) + 1);

/** The most common first. */
export const refusalCounts = [...counts]
  .map(([code, count]) => ({ code, count, meaning: meanings.get(code) ?? "" }))
  .sort((a, b) => b.count - a.count);

/** The first name on each page, so that an author can go straight to their own. */
export const pageStarts = intake.refused
  .filter((_, place) => place % REFUSALS_PER_PAGE === 0)
  .map(({ source }, index) => ({ source, path: index > 0 ? `${sitePaths.intake}${index + 1}/` : sitePaths.intake }));
