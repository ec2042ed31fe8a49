import { quoted } from "../../findings/text.ts";
import { RPC, RpcError } from "./messages.ts";

export const LOG_MESSAGE = "notifications/message";

const LEVELS: unknown[] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/** -1 for a level that the protocol does not have. */
export const severityOf = (level: unknown): number => LEVELS.indexOf(level);

export const levelOf = (severity = -1): string | undefined => LEVELS[severity] as string | undefined;

export function askedSeverity(level: unknown): number {
  if (LEVELS.includes(level)) return severityOf(level);
  throw new RpcError(RPC.invalidParams, `There is no log level ${quoted(level)}`);
}
