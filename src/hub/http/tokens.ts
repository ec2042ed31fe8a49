import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync, linkSync, rmSync, statSync } from "node:fs";
import { error, FindingError } from "../../findings/finding.ts";
import { errorCode, readTextFile } from "../../formats/files.node.ts";
import { shellLine } from "../../launch/shell.ts";
import { writePrivateFile } from "../../local/state/private-files.ts";
import { hubPaths } from "../paths.ts";

/** Whom a token stands for: an agent, by its folder, or else the hub's owner. */
export interface Bearer {
  agent?: string;
}

const SHORTEST_TOKEN = 32;

/** Making a hard link fails if the file exists, so hubs that start together agree on one token. */
function createToken(file: string): void {
  const draft = `${file}.${process.pid}`;
  writePrivateFile(draft, `${randomBytes(32).toString("hex")}\n`);
  try {
    linkSync(draft, file);
  } catch (cause) {
    if (errorCode(cause) !== "EEXIST") throw cause;
  } finally {
    rmSync(draft);
  }
}

/** The owner's token, which is made on first use. */
export function ownerToken(): string {
  const file = hubPaths().token;
  if (!existsSync(file)) createToken(file);
  const token = readTextFile(file).trim();
  const isExposed = process.platform !== "win32" && (statSync(file).mode & 0o077) !== 0;
  if (!isExposed && token.length >= SHORTEST_TOKEN) return token;
  throw new FindingError(
    error("HUB_TOKEN_UNSAFE", {
      file,
      what: isExposed
        ? "Other users have access to the token"
        : `The token has fewer than ${SHORTEST_TOKEN} characters`,
      why: "Whoever has it can call every installed server with your credentials.",
      fix: `Remove it, and a new one is made: ${shellLine(["rm", file])}`,
    }),
  );
}

/** Names the agent's folder and signs it, so that no agent can forge another agent's token. */
export function agentToken(owner: string, folder: string): string {
  const signature = createHmac("sha256", owner).update(folder).digest("hex");
  return `${Buffer.from(folder).toString("base64url")}.${signature}`;
}

function sameText(a: string, b: string): boolean {
  const [first, second] = [Buffer.from(a), Buffer.from(b)];
  return first.length === second.length && timingSafeEqual(first, second);
}

export function bearerOf(owner: string, token: string): Bearer | undefined {
  if (sameText(token, owner)) return {};
  const agent = Buffer.from(token.split(".", 1)[0] ?? "", "base64url").toString();
  return sameText(token, agentToken(owner, agent)) ? { agent } : undefined;
}
