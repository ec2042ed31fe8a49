import { didYouMean } from "../../findings/did-you-mean.ts";
import { error, warning } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { RESERVED_NAMES, toKebabCase } from "../names.ts";
import type { Rule } from "./rule.ts";

export const nameEqualsFolder: Rule = ({ name }, { folderName }) => {
  if (folderName === undefined || folderName === name) return [];
  const isFolderUsable = toKebabCase(folderName) === folderName;
  return [
    error("MANIFEST_NAME_MISMATCH", {
      at: ["name"],
      what: `The name ${quoted(name)} is not its folder's, ${quoted(folderName)}`,
      why: "An entry is found by its folder.",
      fix: `${isFolderUsable ? `Write ${quoted(folderName)}, or rename` : "Rename"} the folder to ${quoted(toKebabCase(name))}.`,
    }),
  ];
};

const RESERVED = RESERVED_NAMES.map(toKebabCase);

export const nameIsNotReserved: Rule = ({ name }) => {
  if (!RESERVED.includes(name)) return [];
  return [
    error("MANIFEST_RESERVED_NAME", {
      at: ["name"],
      what: `The name "${name}" is reserved`,
      why: "Hive installs a server of its own under it.",
      fix: "Choose another name.",
    }),
  ];
};

/** A replacement that is not listed would send users nowhere. */
export const replacementExists: Rule = ({ name, deprecated_by: replacement }, { names }) => {
  if (!replacement || (replacement !== name && (!names || names.has(replacement)))) return [];
  const others = [...(names ?? [])].filter((other) => other !== name);
  return [
    error("MANIFEST_UNKNOWN_REPLACEMENT", {
      at: ["deprecated_by"],
      what: replacement === name ? "An entry cannot replace itself" : `${quoted(replacement)} is not in the registry`,
      why: "Users of a deprecated server are sent to its replacement.",
      fix: didYouMean(replacement, others) ?? "Name another listed server, or remove the field.",
    }),
  ];
};

export const replacedIsDeprecated: Rule = ({ deprecated, deprecated_by }) => {
  if (!deprecated_by || deprecated) return [];
  return [
    error("MANIFEST_NOT_DEPRECATED", {
      at: ["deprecated_by"],
      what: "The entry names a replacement, yet is not deprecated",
      why: "Users are told of a replacement only for a deprecated server.",
      fix: 'Set "deprecated": true, or remove "deprecated_by".',
    }),
  ];
};

export const permissionsAreSeen: Rule = ({ probe = {} }) => {
  const asked = Object.entries(probe).flatMap(([permission, value]) => (value ? permission : []));
  if (asked.length === 0) return [];
  return [
    warning("MANIFEST_PROBE_PERMISSION", {
      at: ["probe"],
      what: `The entry asks for ${listed(asked)} in its probe`,
      why: "A maintainer must approve each permission.",
      fix: "Say in the pull request why the server needs it, or remove it.",
    }),
  ];
};
