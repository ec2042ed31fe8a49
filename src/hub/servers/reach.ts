import { FindingError } from "../../findings/finding.ts";
import { missingCredentials } from "../../launch/credentials.ts";
import type { SignIn } from "../../local/running/sign-in.ts";
import { connectServer } from "../../local/running/visit.ts";
import type { InstalledServer } from "../../local/servers/servers.ts";
import { missingCredential } from "../../local/servers/settings.ts";
import type { Connection } from "../../mcp/connect.ts";

/** The failures that may pass. A server that was too slow or refused a key would only do so again. */
const WORTH_A_SECOND_TRY = ["PROBE_UNREACHABLE", "PROBE_HTTP_STATUS", "PROBE_EXITED"];

export async function reach(server: InstalledServer, authProvider: SignIn | undefined): Promise<Connection> {
  const missing = missingCredentials(server.manifest, server.values);
  if (missing.length > 0) {
    throw new FindingError(missing.map((each) => missingCredential(server.name, each, ["config", server.name])));
  }
  return connectServer(server, { authProvider }).catch((cause) => {
    const mayPass =
      cause instanceof FindingError && cause.findings.some(({ code }) => WORTH_A_SECOND_TRY.includes(code));
    return mayPass ? connectServer(server, { authProvider }) : Promise.reject(cause);
  });
}
