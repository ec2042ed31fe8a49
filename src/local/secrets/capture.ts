import { counted } from "../../findings/text.ts";
import { callersVariables } from "../../process/environment.ts";
import type { ProcessLaunch } from "../../process/launch.ts";
import { type Exit, spawnTree } from "../../process/process-tree.ts";
import { keepTail } from "../../process/tail.ts";

/** Long enough to type a password, and shorter than the time for which clients wait for a tool. */
const TIMEOUT_SECONDS = 20;
const MAX_CHARACTERS = 1_000_000;

function timeoutSeconds(): number {
  const chosen = Number(process.env.HIVE_MCP_SECRET_TIMEOUT);
  return chosen > 0 ? Math.min(chosen, 3600) : TIMEOUT_SECONDS;
}

/** Runs a program that prints a secret, with the user's whole environment. `error` says why it was stopped. */
export async function capture(launch: ProcessLaunch, input = ""): Promise<Exit & { stdout: string; stderr: string }> {
  // Only the process group is ended with it, so that an agent which it starts, such as gpg-agent, stays unlocked.
  const tree = spawnTree({ ...launch, env: { ...callersVariables(/./), ...launch.env } }, { isContained: true });
  const seconds = timeoutSeconds();
  const timer = setTimeout(
    () => tree.kill(new Error(`it did not answer in ${counted(seconds, "second")}`)),
    1000 * seconds,
  );
  const stderr = keepTail(tree.child.stderr);
  let stdout = "";
  let overflow: Error | undefined;
  tree.child.stdout.setEncoding("utf8").on("data", (text: string) => {
    if (overflow) return;
    stdout += text;
    if (stdout.length <= MAX_CHARACTERS) return;
    overflow = new Error("it printed more than 1 MB");
    void tree.kill(overflow);
  });
  tree.child.stdin.end(input);
  const exit = await tree.exited;
  clearTimeout(timer);
  return { ...exit, error: exit.error ?? overflow, stdout, stderr: stderr() };
}
