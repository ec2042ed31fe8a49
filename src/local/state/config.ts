import { fileURLToPath } from "node:url";
import { messageOf, usageError } from "../../findings/finding.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import { defaultSettings, rawFileUrl } from "../../formats/settings.ts";
import { absolutePath, statePath } from "./home.ts";
import { damaged, readStateFile, readVersionedFile, writePrivateJson, writeVersionedFile } from "./private-files.ts";
import { requireUntracked } from "./secret-files.ts";

/** `config.json`, which Hive reads too. */
export interface Config {
  index_url: string;
  refresh_interval_hours: number;
}

export const PUBLIC_INDEX = rawFileUrl(defaultSettings, layout.index);

/** In place of an index's address, for a package that no index lists. */
export const UNLISTED = "unlisted:";

export const isUrl = (address: string): boolean => /^https?:\/\//i.test(address);

/** One spelling for an index's address: its URL, or its absolute path. */
export function indexAddress(given: string): string {
  if (isUrl(given)) return given;
  try {
    return given.startsWith("file:") ? fileURLToPath(given) : absolutePath(given);
  } catch (cause) {
    throw usageError(`The index's address names no file: ${messageOf(cause)}`, "Give its path instead.");
  }
}

/** A URL without the parts that may hold a secret: its user, its password and its query. */
export const shownAddress = (address: string): string =>
  isUrl(address) ? address.replace(/\/\/[^/?#]*@/, "//").replace(/\?.*/s, "?…") : address;

const configPath = () => statePath("config.json");

export function readConfig(): Config {
  const config = { index_url: PUBLIC_INDEX, refresh_interval_hours: 24, ...readStateFile(configPath()) };
  if (typeof config.index_url !== "string") throw damaged(configPath(), '"index_url" is not text');
  if (typeof config.refresh_interval_hours !== "number")
    throw damaged(configPath(), '"refresh_interval_hours" is not a number');
  return config;
}

export const configuredIndex = (): string => indexAddress(readConfig().index_url);

/** Call it under the lock. */
export const writeConfig = (changes: Partial<Config>): void =>
  writePrivateJson(configPath(), { ...readConfig(), ...changes });

const tokensPath = () => statePath("index_tokens.json");
const readTokens = () => readVersionedFile<{ tokens?: Record<string, string> }>(tokensPath());

/** A token belongs to one index, so that it is never sent to another. */
export const indexToken = (address: string): string | undefined => getOwnProperty(readTokens()?.tokens, address);

/** Call it under the lock. No token removes the one that is stored. */
export function writeIndexToken(address: string, token: string | undefined): void {
  if (token) requireUntracked(tokensPath());
  const file = readTokens();
  writeVersionedFile(tokensPath(), { ...file, tokens: { ...file?.tokens, [address]: token } });
}
