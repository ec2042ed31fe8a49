// Talks to the system's keychain. It is a process of its own, because a native call that waits for the user to unlock
// the keychain cannot be cancelled. Secrets come and go through pipes, never as arguments.
import { readFileSync } from "node:fs";
import type { KeychainReply, KeychainRequest } from "./keychain.ts";

const SERVICE = "hive-mcp";
/** Without this, the library falls back to the kernel's keyring, which forgets everything at a restart. */
const OPTIONS = { linux: { store: "secret-service" } } as const;
/** The library has one error for a service that is absent and for one that hangs. Only the second takes this long. */
const HANG_MS = 1500;

async function answer({ write = {}, read = [], remove = [] }: KeychainRequest): Promise<KeychainReply> {
  let isConnected = false;
  let askedAt = Number.POSITIVE_INFINITY;
  try {
    const { Entry } = await import("@napi-rs/keyring");
    const entryOf = (account: string) => {
      askedAt = performance.now();
      const entry = new Entry(SERVICE, account, OPTIONS);
      isConnected = true;
      return entry;
    };
    for (const [account, value] of Object.entries(write)) entryOf(account).setPassword(value);
    for (const account of remove) entryOf(account).deleteCredential();
    return { values: read.map((account) => entryOf(account).getPassword()) };
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const isLocked = code === "NoStorageAccess" || performance.now() - askedAt > HANG_MS;
    return { failure: isLocked ? "locked" : isConnected ? "refused" : "absent", message };
  }
}

void answer(JSON.parse(readFileSync(0, "utf8"))).then((reply) => process.stdout.write(JSON.stringify(reply)));
