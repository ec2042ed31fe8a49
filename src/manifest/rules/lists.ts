import { error, type Finding } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { Rule } from "./rule.ts";

function repeats<Item>(list: "tools" | "credentials", items: Item[], field: keyof Item & string): Finding[] {
  const seen = new Set<unknown>();
  return items.flatMap((item, index) => {
    if (seen.size < seen.add(item[field]).size) return [];
    return error("MANIFEST_REPEATED_ITEM", {
      at: [list, index, field],
      what: `${quoted(item[field])} is in "${list}" twice`,
      why: `Each is told from the others by its "${field}".`,
      fix: "Remove one, or rename it.",
    });
  });
}

export const toolsAreUnique: Rule = ({ tools }) => repeats("tools", tools, "name");

export const credentialsAreUnique: Rule = ({ credentials = [] }) => [
  ...repeats("credentials", credentials, "id"),
  ...repeats("credentials", credentials, "env_var"),
];

const BUILT_IN_PLACEHOLDERS = ["port", "socket_path", "name"];

export const credentialsShadowNothing: Rule = ({ credentials = [] }) =>
  credentials.flatMap(({ env_var }, index) => {
    if (!BUILT_IN_PLACEHOLDERS.includes(env_var)) return [];
    return error("MANIFEST_REPEATED_ITEM", {
      at: ["credentials", index, "env_var"],
      what: `{${env_var}} is a placeholder already`,
      why: "A credential of that name could not be told from it.",
      fix: `Write "${env_var.toUpperCase()}".`,
    });
  });
