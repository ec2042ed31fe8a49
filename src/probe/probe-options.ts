import type { InstallRequest } from "../ecosystems/installed.ts";
import type { Values } from "../launch/credentials.ts";

export interface ProbeOptions {
  now: Date;
  /**
   * Set for the user's own server, which may be at any address, and runs with no sandbox unless `sandbox` is set.
   * A command that is no package runs in `folder`. Anything else is a stranger's, and always runs in the sandbox.
   */
  own?: { folder: string; sandbox?: boolean };
  /** Reaches a stranger's remote entry, and honours `probe.network` in the sandbox. */
  allowNetwork?: boolean;
  privateHosts?: readonly string[];
  /** In place of `probe.timeout_seconds`. Installing does not count. */
  timeoutMs?: number;
  /** Real values, as variables. None of them is in the result. */
  env?: Values;
  /** In place of the contract's. With a date alone, it is the newest release that the manifest allows. */
  pin?: InstallRequest["pin"];
  /** A packed, unpublished release of the entry's package, to start in place of a published one. */
  packageFile?: string;
  /** Runs the examples, but watches no look-up and makes up no call. */
  skipsObservation?: boolean;
  onProgress?: (step: string) => void;
}

export const isSandboxed = ({ own }: ProbeOptions): boolean => !own || own.sandbox === true;
