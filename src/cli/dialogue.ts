import { usageError } from "../findings/finding.ts";
import { oneLine, printable } from "../findings/text.ts";
import type { Credential } from "../formats/types.ts";
import { isSecret } from "../launch/credentials.ts";
import type { Dialogue } from "../local/install/dialogue.ts";
import { progress } from "./outcome.ts";

const output = process.stderr;

/** Ctrl-C at a question ends the whole command, as it does anywhere else. */
async function answered<T>(ask: (prompts: typeof import("@clack/prompts")) => Promise<T | symbol>): Promise<T> {
  const prompts = await import("@clack/prompts");
  const answer = await ask(prompts);
  if (prompts.isCancel(answer)) process.exit(130);
  return answer as T;
}

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && output.isTTY);

export function askFor(question: string, { isHidden = false } = {}): Promise<string> {
  const validate = (value = "") => (value.trim() ? undefined : "It is required.");
  const options = { message: printable(question), validate, output };
  return answered<string>(({ password, text }) => (isHidden ? password : text)(options)).then((value) => value.trim());
}

function askCredential(credential: Credential): Promise<string> {
  const { env_var, description = "", help_url } = credential;
  const help = help_url ? `\n   Get it at ${oneLine(help_url)}` : "";
  return askFor(`${oneLine(`${env_var}: ${description}`)}${help}`, { isHidden: isSecret(credential) });
}

export function terminalDialogue(): Dialogue {
  if (!hasTerminal()) return { say: progress };
  return {
    say: progress,
    ask: askCredential,
    confirm: (question, initialValue) =>
      answered<boolean>(({ confirm }) => confirm({ message: printable(question), initialValue, output })),
  };
}

let hasReadStdin = false;

/** A value that stays off the command line: typed without echo, or else piped in. */
export async function readSecret(label: string): Promise<string> {
  if (process.stdin.isTTY) return askFor(label, { isHidden: true });
  if (hasReadStdin) throw usageError("Only one secret can be piped in", "Give each of them to a command of its own.");
  hasReadStdin = true;
  const { text } = await import("node:stream/consumers");
  const value = (await text(process.stdin)).trim();
  if (value) return value;
  throw usageError(`No value for ${label} came on standard input`, "Pipe it in, or run the command in a terminal.");
}
