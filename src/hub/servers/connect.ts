import { FindingError } from "../../findings/finding.ts";
import type { SignIn } from "../../local/running/sign-in.ts";
import { startPlanOf } from "../../local/running/start.ts";
import type { InstalledServer } from "../../local/servers/servers.ts";
import { unsetCredentials } from "../../local/servers/settings.ts";
import { type Connection, connect } from "../../mcp/connect.ts";
import type { ClientOptions } from "./lane.ts";

/** The failures that may be temporary. A server that was too slow or refused a key would only do so again. */
const WORTH_A_SECOND_TRY = ["PROBE_UNREACHABLE", "PROBE_HTTP_STATUS", "PROBE_EXITED"];

export async function connectInstalled(
  server: InstalledServer,
  authProvider: SignIn | undefined,
  client: ClientOptions,
): Promise<Connection> {
  const missing = unsetCredentials(server, "error");
  if (missing.length > 0) throw new FindingError(missing);
  const { plan, timeoutMs } = await startPlanOf(server);
  const attempt = (prefersModern = false) => connect(plan, { ...client, prefersModern, timeoutMs, authProvider });
  return attempt(client.prefersModern && server.transport !== "sse").catch((cause) => {
    const mayBeTemporary =
      cause instanceof FindingError && cause.findings.some(({ code }) => WORTH_A_SECOND_TRY.includes(code));
    return mayBeTemporary ? attempt() : Promise.reject(cause);
  });
}
