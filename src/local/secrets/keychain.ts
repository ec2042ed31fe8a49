import { existsSync } from "node:fs";
import { join } from "node:path";
import { error, FindingError } from "../../findings/finding.ts";
import { oneLine } from "../../findings/text.ts";
import { parseOrUndefined } from "../../formats/json-value.ts";
import { programPath } from "../../formats/package-root.node.ts";
import { statePath } from "../state/home.ts";
import { withLock } from "../state/lock.ts";
import { readVersionedFile, writeVersionedFile } from "../state/private-files.ts";

/** Each secret is kept under an account name. */
export interface KeychainRequest {
  write?: Record<string, string>;
  read?: string[];
  remove?: string[];
}

interface KeychainFailure {
  failure: "absent" | "locked" | "refused";
  message: string;
}

/** `values` answers `read`, with null for an account that the keychain does not have. */
export type KeychainReply = { values: (string | null)[] } | KeychainFailure;

interface KeychainState {
  /** The D-Bus address at which the keychain was last written. */
  bus?: string;
  /** The accounts that are no longer used, and could not be deleted yet. */
  to_delete?: string[];
}

const readState = (): KeychainState => readVersionedFile(statePath("keychain.json")) ?? {};
const changeState = (changes: KeychainState): void =>
  writeVersionedFile(statePath("keychain.json"), { ...readState(), ...changes });

/** Hive and most clients start the hub without the variables that name the session's bus, so the last one is remembered. */
function sessionBus(): string | undefined {
  const { DBUS_SESSION_BUS_ADDRESS: address, XDG_RUNTIME_DIR: folder } = process.env;
  const socket = folder && join(folder, "bus");
  return address || (socket && existsSync(socket) ? `unix:path=${socket}` : readState().bus);
}

const USES_DBUS = process.platform !== "darwin" && process.platform !== "win32";

export async function askKeychain(request: KeychainRequest): Promise<KeychainReply> {
  const bus = USES_DBUS ? sessionBus() : undefined;
  if (USES_DBUS && !bus) return { failure: "absent", message: "there is no D-Bus session" };
  const { capture } = await import("./capture.ts");
  const env: Record<string, string> = bus ? { DBUS_SESSION_BUS_ADDRESS: bus } : {};
  const launch = { command: process.execPath, args: [programPath("keychain")], env };
  const { stdout, error: stopped } = await capture(launch, JSON.stringify(request));
  if (stopped) return { failure: "locked", message: stopped.message };
  const reply = parseOrUndefined(stdout) as KeychainReply | undefined;
  if (reply && "values" in reply && request.write) changeState({ bus });
  return reply ?? { failure: "refused", message: "its library crashed" };
}

/** `why` says what could not be done. `otherWay` is a sentence that says how to do without the keychain. */
export function keychainError({ failure, message }: KeychainFailure, why: string, otherWay = ""): FindingError {
  const [code, state, remedy] = (
    {
      locked: ["KEYCHAIN_LOCKED", "is locked or does not answer", "Unlock the keychain, then try again."],
      absent: ["KEYCHAIN_UNAVAILABLE", "cannot be reached", "Try again in your desktop session."],
      refused: ["KEYCHAIN_UNAVAILABLE", "refused the request", "Check the keychain, then try again."],
    } as const
  )[failure];
  const what = `The system's keychain ${state} (${oneLine(message)})`;
  return new FindingError(error(code, { what, why, fix: `${remedy} ${otherWay}`.trimEnd() }));
}

/** Call it under the lock. If the keychain refuses, this gives the reason, and the accounts are deleted with the next ones. */
export async function deleteAccounts(accounts: string[]): Promise<KeychainFailure | undefined> {
  const remove = [...new Set([...(readState().to_delete ?? []), ...accounts])];
  if (remove.length === 0) return undefined;
  changeState({ to_delete: remove });
  const reply = await askKeychain({ remove });
  if ("failure" in reply) return reply;
  changeState({ to_delete: [] });
  return undefined;
}

/** Deletes the secrets that were removed while the keychain was locked. */
export async function pruneKeychain(): Promise<void> {
  const failure = await withLock(() => deleteAccounts([]));
  if (failure) throw keychainError(failure, "The secrets that are no longer used are still in it.");
}
