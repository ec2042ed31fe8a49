import type { Credential, Manifest } from "../formats/types.ts";
import { isRequired, isSecret } from "./credentials.ts";

/** What a user must have before a server is of use, from the least effort to the most. */
export const NEEDS = ["nothing", "setting", "key", "sign-in"] as const;
export type Need = (typeof NEEDS)[number];

export const NEED_LABELS: Record<Need, string> = {
  nothing: "Needs nothing",
  setting: "Needs a setting",
  key: "Needs a key",
  "sign-in": "Needs a sign-in",
};

/** One thing to provide. `credential` is set when it is a declared value. */
export interface NeedStep {
  kind: Exclude<Need, "nothing">;
  text: string;
  credential?: Credential;
}

export interface Needs {
  /** The step that takes the most effort. */
  kind: Need;
  label: string;
  steps: NeedStep[];
}

const BROWSER_SIGN_IN: NeedStep = { kind: "sign-in", text: "You sign in through the browser when it first connects." };

/** The one answer to "what do I need to use this?". Programs to install are apart from it, in `prerequisites`. */
export function needsOf({
  credentials = [],
  auth,
  also_needs,
}: Pick<Manifest, "credentials" | "auth" | "also_needs">): Needs {
  const steps = credentials.filter(isRequired).map(
    (credential): NeedStep => ({
      kind: isSecret(credential) ? "key" : "setting",
      text: `${credential.env_var}: ${credential.description}`,
      credential,
    }),
  );
  if (auth === "oauth") steps.push(BROWSER_SIGN_IN);
  if (also_needs) steps.push({ kind: also_needs.kind, text: also_needs.how });
  const kind = NEEDS.findLast((need) => steps.some((step) => step.kind === need)) ?? "nothing";
  return { kind, label: NEED_LABELS[kind], steps };
}

/** Whether the user needs an account somewhere. A setting, such as a folder, is no credential. */
export const needsCredentials = (need: Need): boolean => need === "key" || need === "sign-in";

/** The steps that no declared value stands for, so that nothing will ask for them. */
export const stepsByHand = ({ steps }: Needs): string[] =>
  steps.filter(({ credential }) => !credential).map(({ text }) => text);
