import { getOwnProperty } from "../formats/json-value.ts";
import type { Credential, Manifest } from "../formats/types.ts";

/** The user's values, by `env_var`. */
export type Values = Readonly<Record<string, string>>;

export const isSecret = ({ secret }: Credential): boolean => secret !== false;

/** Whether the user must supply it. */
export const isRequired = (credential: Credential): boolean =>
  credential.required !== false && credential.default === undefined;

/** Whether it says where the server connects, and so who receives the user's secrets. */
export const isAddress = ({ env_var, default: preset = "" }: Credential): boolean =>
  /(^|_)(UR[LI]|HOST(NAME)?|ENDPOINT|DOMAIN|SITE|SERVER|INSTANCE|ADDR(ESS)?|BASE)$/i.test(env_var) ||
  /:\/\/|^localhost\b/.test(preset);

export const missingCredentials = ({ credentials = [] }: Pick<Manifest, "credentials">, values: Values): Credential[] =>
  credentials.filter((credential) => isRequired(credential) && !getOwnProperty(values, credential.env_var));

/** The declared credentials that have a value or a default, and nothing else from `values`. */
export function declaredValues(
  { credentials = [] }: Pick<Manifest, "credentials">,
  values: Values,
): Record<string, string> {
  return Object.fromEntries(
    credentials.flatMap(({ env_var, default: preset }) => {
      const value = getOwnProperty(values, env_var) ?? preset;
      return value === undefined ? [] : [[env_var, value]];
    }),
  );
}
