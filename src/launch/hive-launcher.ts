import type { Manifest, StdioBlock } from "../formats/types.ts";
import { isRequired } from "./credentials.ts";
import { launcherScript, refusalScript } from "./hive-scripts.ts";

/** An argument with a user's value in it. It is left out, with its `flag`, when an optional value is absent. */
export interface FilledArgument {
  /** Text and variable names in turn. */
  parts: string[];
  /** `url` encodes each value. `reference` writes `${NAME}`, for a program that reads the variable itself. */
  form?: "url" | "reference";
  flag?: string;
}

/** What the launcher starts. It is data: no part of it, and no value, is ever run as code. */
interface LaunchPlan {
  name: string;
  command: string;
  args: (string | FilledArgument)[];
  /** The variables that are made from the user's values, each as text and variable names in turn. */
  env: Record<string, string[]>;
  values: Record<string, { required?: true; preset?: string; isPath?: true }>;
}

/** A launch that takes the user's values from its environment, where Hive puts them, and then starts the command. */
export function launcherBlock(
  { name, credentials = [] }: Pick<Manifest, "name" | "credentials">,
  launch: Pick<LaunchPlan, "command" | "args" | "env">,
): StdioBlock {
  const values = credentials.map((credential) => [
    credential.env_var,
    {
      required: isRequired(credential) || undefined,
      preset: credential.default,
      isPath: credential.kind === "path" || undefined,
    },
  ]);
  const plan: LaunchPlan = { name, ...launch, values: Object.fromEntries(values) };
  return { command: "node", args: ["-e", launcherScript(), JSON.stringify(plan)] };
}

/** A launch that only says why the server does not start. */
export const refusalBlock = (reason: string): StdioBlock => ({
  command: "node",
  args: ["-e", refusalScript(), reason],
});

/** Whether a published launch is one of these scripts, from whichever version of hive-mcp. */
export const isLauncher = (block: Partial<StdioBlock> | undefined): boolean =>
  block?.command === "node" && block.args?.[0] === "-e";
