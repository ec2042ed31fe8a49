import { commandLine } from "../../launch/shell.ts";
import { clientRecordsOf } from "../../local/clients/records.ts";
import { requireServers } from "../../local/servers/find.ts";
import type { Outcome } from "../outcome.ts";
import { setEnabled } from "./enable.ts";

export async function run(names: string[]): Promise<Outcome> {
  const outcome = await setEnabled(names, false);
  const stillStarted = requireServers(names).flatMap(({ name, project }) =>
    clientRecordsOf({ name, project }).map(
      ({ client }) => `${client} starts it by itself. To stop that: ${commandLine("remove", name, "--client", client)}`,
    ),
  );
  return { ...outcome, text: () => [outcome.text(), ...stillStarted].join("\n") };
}
