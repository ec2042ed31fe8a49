import { editServers } from "../../local/servers/edit.ts";
import type { Outcome } from "../outcome.ts";

export async function setEnabled(names: string[], enabled: boolean): Promise<Outcome> {
  const servers = await editServers(names, (server) => ({ ...server, enabled }));
  return {
    json: { servers: servers.map(({ name }) => ({ name, enabled })) },
    text: () => servers.map(({ name }) => `${enabled ? "Enabled" : "Disabled"} ${name}.`).join("\n"),
  };
}

export const run = (names: string[]): Promise<Outcome> => setEnabled(names, true);
