import { lstatSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Finding, findingsOf } from "../../findings/finding.ts";
import { readJsonFile, realPath } from "../../formats/files.node.ts";
import { validate } from "../../formats/generated/policy.ts";
import type { Policy } from "../../formats/types.ts";
import { indexAddress, isUrl } from "./config.ts";
import { absolutePath } from "./home.ts";

/** One policy file. With a `fault` it could not be read, and allows nothing. */
export interface PolicyFile {
  path: string;
  /** Undefined allows any index. */
  indexes?: string[];
  allowUnlisted: boolean;
  fault?: Finding;
}

function systemSettingsFolder(): string {
  if (process.platform === "win32") return process.env.ProgramData || "C:\\ProgramData";
  return process.platform === "darwin" ? "/Library/Application Support" : "/etc";
}

/** The machine's file, which may not exist, and then the one that `HIVE_MCP_POLICY` names. */
export function policyPaths(): string[] {
  const named = process.env.HIVE_MCP_POLICY;
  return [join(systemSettingsFolder(), "hive-mcp", "policy.json"), ...(named ? [absolutePath(named)] : [])];
}

/** A broken link, or a folder that may not be opened, can hide a policy. So neither counts as "no file". */
function isAbsent(path: string): boolean {
  try {
    return !lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return false;
  }
}

/** One spelling for each index, so that two addresses can be compared. */
export function comparableAddress(address: string): string {
  try {
    return isUrl(address) ? new URL(address).href : realPath(address);
  } catch {
    return address;
  }
}

function readPolicyFile(path: string): PolicyFile {
  const addressOf = (written: string) =>
    /^(https?:|file:|~)/i.test(written) ? indexAddress(written) : resolve(dirname(path), written);
  try {
    const { indexes, allow_unlisted = false } = readJsonFile<Policy>(path, validate);
    return { path, indexes: indexes?.map(addressOf), allowUnlisted: allow_unlisted };
  } catch (cause) {
    return { path, indexes: [], allowUnlisted: false, fault: findingsOf(cause)[0] };
  }
}

/** The policies in force. Each of them must allow a thing, so the second can only narrow the first. */
export function readPolicies(): PolicyFile[] {
  const [system = "", ...named] = policyPaths();
  return [...(isAbsent(system) ? [] : [system]), ...named].map(readPolicyFile);
}
