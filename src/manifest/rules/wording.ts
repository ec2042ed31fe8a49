import { lintText } from "../../contract/lint.ts";
import { quoted } from "../../findings/text.ts";
import type { Rule } from "./rule.ts";

/** Agents read these words in the index and through the hub's catalog. */
export const wordingHidesNothing: Rule = ({ display_name, description, use_cases = [], also_needs, tools }) =>
  lintText(display_name, ["display_name"], "The display name").concat(
    lintText(description, ["description"], "The description"),
    ...use_cases.map((useCase, index) => lintText(useCase, ["use_cases", index], "The use case")),
    lintText(also_needs?.how ?? "", ["also_needs", "how"], "The instruction"),
    ...tools.map(({ name, description }, index) =>
      lintText(description, ["tools", index, "description"], () => `The description of ${quoted(name)}`),
    ),
  );
