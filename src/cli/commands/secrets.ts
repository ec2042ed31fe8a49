import { realpathSync } from "node:fs";
import type { Finding } from "../../findings/finding.ts";
import { counted } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import { type ClientChange, refreshClients } from "../../local/clients/entries.ts";
import { describeChange } from "../../local/clients/report.ts";
import { currentProject } from "../../local/project/project.ts";
import { pruneKeychain } from "../../local/secrets/keychain.ts";
import { moveSecrets, secretPlacesOf } from "../../local/secrets/places.ts";
import { requireIn } from "../../local/servers/find.ts";
import { readStore } from "../../local/servers/store.ts";
import { type Outcome, withFindings } from "../outcome.ts";
import { table } from "../table.ts";

interface Options {
  move?: boolean;
  prune?: boolean;
  to?: "keychain" | "file";
}

const PLACES = {
  keychain: "the system's keychain",
  file: "hive-mcp's private file",
  environment: "a variable, read at each start",
  command: "a command, run at each start",
};

/** The machine's servers, and those of the project in this folder. */
function chosenServers(names: string[]) {
  const all = [...readStore().servers(), ...readStore(currentProject()?.folder ?? realpathSync(".")).servers()];
  requireIn(
    readStore(),
    names.filter((name) => !all.some((server) => server.name === name)),
  );
  return all.filter(({ name, kind }) => kind !== "damaged" && (names.length === 0 || names.includes(name)));
}

export async function run(names: string[], { move, prune, to = "keychain" }: Options): Promise<Outcome> {
  if (prune) await pruneKeychain();
  const clients: ClientChange[] = [];
  const findings: Finding[] = [];
  for (const server of move ? chosenServers(names) : []) {
    const moved = await moveSecrets(server, to);
    if (!moved || moved.project) continue;
    const refreshed = await refreshClients(moved);
    clients.push(...refreshed.changes);
    findings.push(...refreshed.findings);
  }

  const secrets = chosenServers(names).flatMap(secretPlacesOf);
  const inFile = secrets.filter(({ place }) => place === "file").length;
  const rows = secrets.map(({ server, name, place }) => [server, name, PLACES[place]]);
  const advice = `To move ${counted(inFile, "secret")} to the system's keychain: ${commandLine("secrets", "--move")}`;
  return withFindings(findings, { secrets, clients }, () =>
    [
      rows.length > 0 ? table([["SERVER", "SECRET", "KEPT IN"], ...rows]) : "No secrets are stored.",
      ...clients.map(describeChange),
      ...(inFile > 0 && !move ? [advice] : []),
    ].join("\n"),
  );
}
