import { errorCode } from "../formats/files.node.ts";

/** Another user's process refuses the signal, which shows that it is there. */
export function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (cause) {
    return errorCode(cause) === "EPERM";
  }
}
