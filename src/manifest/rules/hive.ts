import greaterThan from "semver/functions/gt.js";
import validVersion from "semver/functions/valid.js";
import { error } from "../../findings/finding.ts";
import type { Rule } from "./rule.ts";

export const hiveRangeIsOrdered: Rule = ({ hive: { min_version: min, max_version: max } = {} }) => {
  if (!min || !max || !validVersion(min) || !validVersion(max) || !greaterThan(min, max)) return [];
  return [
    error("MANIFEST_EMPTY_RANGE", {
      at: ["hive", "max_version"],
      what: `"max_version" (${max}) is below "min_version" (${min})`,
      why: "No version of Hive would fit.",
      fix: "Raise it, or set it to null.",
    }),
  ];
};
