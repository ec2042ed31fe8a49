import type { Readable } from "node:stream";
import { type Finding, warning } from "../../findings/finding.ts";
import { MEGABYTE } from "../../formats/limits.ts";
import type { SkillExecution } from "../../formats/types.ts";
import { safeEnvironment } from "../../process/environment.ts";
import { publicHosts } from "../../process/guard/policy.ts";
import { type ProcessTree, spawnTree } from "../../process/process-tree.ts";
import { sandboxProblem, spawnSandboxed } from "../../process/sandbox.ts";
import { keepTail } from "../../process/tail.ts";
import { SKILL_LIMITS } from "../skill.ts";
import { interpreterFor } from "./interpreters.ts";

const CAPS = { memoryBytes: 2048 * MEGABYTE, diskBytes: 256 * MEGABYTE };

/** A skill declares no hosts, so it gets the ports of the web, SSH, mail and the common databases and queues. */
const SKILL_PORTS = [80, 443, 8080, 8443, 22, 465, 587, 993, 1433, 3306, 5432, 6379, 9200, 27017, 5671, 8883];

/** An interpreter that waits for its one call. It has read nothing of the skill yet. */
export interface Started {
  tree: ProcessTree;
  /** The end of what it printed. */
  printed(): string;
  /** What it has answered, or undefined when that was too much. */
  answer(): string | undefined;
}

function watched(tree: ProcessTree): Started {
  const chunks: Buffer[] = [];
  let bytes = 0;
  (tree.child.stdio[4] as Readable).on("data", (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= SKILL_LIMITS.resultBytes) chunks.push(chunk);
    else void tree.kill();
  });
  return {
    tree,
    printed: keepTail(tree.child.stdout, tree.child.stderr),
    answer: () => (bytes <= SKILL_LIMITS.resultBytes ? Buffer.concat(chunks).toString() : undefined),
  };
}

/** Gives the function that starts a process for a skill, in a sandbox wherever one can be made. */
export async function starterFor(folder: string, execution: SkillExecution): Promise<() => Started> {
  const isSandboxed = !(await sandboxProblem());
  const { readOnly, ...program } = await interpreterFor(execution, isSandboxed);
  const network = execution.network ? publicHosts(SKILL_PORTS) : undefined;
  return () => {
    const launch = { ...program, cwd: folder };
    if (!isSandboxed)
      return watched(spawnTree({ ...launch, env: safeEnvironment() }, { extraStdio: ["pipe", "pipe"] }));
    const sandbox = { readOnly: [...readOnly, folder], network, caps: CAPS };
    return watched(spawnSandboxed({ ...launch, env: {} }, sandbox, "pipe"));
  };
}

/** A warning on a machine where skills get no sandbox. */
export async function sandboxWarning(): Promise<Finding | undefined> {
  const detail = await sandboxProblem();
  if (!detail) return undefined;
  return warning("SKILL_NOT_SANDBOXED", {
    what: "Skills run without a sandbox here",
    why: "Their scripts can read your files and reach the network.",
    detail,
    fix: "Run only skills that you have read. On Linux, install bubblewrap.",
  });
}
