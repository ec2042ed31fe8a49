import { type ClientId, clientLabel } from "../../clients/clients.ts";
import { error, type Finding, usageError } from "../../findings/finding.ts";
import { formatFindings } from "../../findings/print.ts";
import { counted, listed } from "../../findings/text.ts";
import { shownPath } from "../../formats/files.node.ts";
import { commandLine } from "../../launch/shell.ts";
import type { Scope } from "../../local/clients/files.ts";
import { type ConfigPlace, configPlace } from "../../local/connect/config-file.ts";
import { type ConnectPlan, connect, planConnect } from "../../local/connect/connect.ts";
import { canMove, type Move } from "../../local/connect/move.ts";
import { undoConnect } from "../../local/connect/undo.ts";
import type { ImportedServer } from "../../local/import/plan.ts";
import { launchRows } from "../../local/import/project.ts";
import { terminalDialogue } from "../dialogue.ts";
import { type Outcome, withFindings } from "../outcome.ts";
import { table } from "../table.ts";
import { describeImport, importJson } from "./import-report.ts";

interface Options {
  scope?: Scope;
  move?: boolean;
  yes?: boolean;
  undo?: boolean;
  index?: string;
}

const wordsOf = ({ client, scope }: ConfigPlace): string[] => [
  "connect",
  client,
  ...(scope === "project" && client !== "hive" ? ["--scope", scope] : []),
];

const plannedFindings = ({ moving }: ConnectPlan): Finding[] => [
  ...moving.findings,
  ...moving.servers.flatMap(({ findings }) => findings),
];

/** Its name in the config, and in the hub too if that is another. */
const namesOf = ({ name, found: { manifest } }: ImportedServer): string =>
  name === manifest.name ? name : `${manifest.name} → ${name}`;

function planRow(server: ImportedServer): string[] {
  const { status, pin } = server;
  const name = namesOf(server);
  if (!canMove(server)) return [name, "stays", status === "disabled" ? "it is disabled" : "see the message about it"];
  const sensitive = pin?.entry?.security_sensitive ? ", security-sensitive" : "";
  return [name, "moves", status === "present" ? "the hub has it already" : describeImport(server) + sensitive];
}

function describePlan(plan: ConnectPlan): string {
  const { client, file, hub, action, served, moving, project } = plan;
  const verb = { added: "Add", updated: "Update", unchanged: "Keep" }[action];
  // A project's config may be a stranger's, so the user sees what each of its servers runs.
  const rows = moving.servers.flatMap((server) => [
    planRow(server),
    ...(project && canMove(server) ? launchRows(server, moving).map((line) => ["", "", line]) : []),
  ]);
  return [
    plannedFindings(plan).length > 0 && `${formatFindings(plannedFindings(plan))}\n`,
    `${verb} the hub as "${hub}" in ${shownPath(file)}.`,
    served.length > 0 && `It gives ${clientLabel(client)} ${listed(served)}.`,
    rows.length > 0 &&
      `Install and start these${project ? " for this project" : ""}, and take out each one that works through the hub:`,
    table(rows, "  "),
    rows.length > 0 && "Approvals that you gave to a server in the client do not move with it.",
  ]
    .filter(Boolean)
    .join("\n");
}

function describeResult(plan: ConnectPlan, moves: Move[]): string {
  const label = clientLabel(plan.client);
  const moved = moves.filter(({ works }) => works).length;
  const rows = moves.map(({ server, works }) => [
    namesOf(server),
    works ? "moved" : "stays",
    works ? describeImport(server) : "",
  ]);
  const shared = plan.project && moved > 0 ? ["mcp_registry.json", "mcp_registry.lock.json"] : [];
  return [
    table(rows),
    `${label} is connected${moves.length > 0 ? `, with ${counted(moved, "server")} moved behind the hub` : ""}. Restart it.`,
    plan.project && `Commit ${listed([shownPath(plan.file), ...shared])}. A teammate then runs: hive-mcp sync`,
    `To take it back: ${commandLine(...wordsOf(plan), "--undo")}`,
  ]
    .filter(Boolean)
    .join("\n");
}

async function undo(place: ConfigPlace): Promise<Outcome> {
  const { isExact, findings } = await undoConnect(place);
  const state = isExact ? "is as it was" : "is as it was, apart from your own changes since";
  return withFindings(
    findings,
    { ...place, action: "undone", exact: isExact },
    () => `${shownPath(place.file)} ${state}. The hub keeps the servers that were moved: \`hive-mcp list\` shows them.`,
  );
}

export async function run(client: ClientId, options: Options): Promise<Outcome> {
  if (options.undo && options.move) throw usageError("--undo and --move are both given", "Leave one of them out.");
  const place = configPlace(client, options.scope);
  if (options.undo) return undo(place);

  const plan = await planConnect(place, options);
  const { hub, moving } = plan;
  const serverJson = (server: ImportedServer, status: string) => ({ ...importJson(server), status });
  if (plan.action === "unchanged" && !moving.servers.some(canMove)) {
    const servers = moving.servers.map((server) => serverJson(server, "stayed"));
    const json = { ...place, hub, action: "unchanged", servers };
    return withFindings(plannedFindings(plan), json, () => `${clientLabel(client)} is connected already.`);
  }

  const dialogue = terminalDialogue();
  dialogue.say(describePlan(plan));
  if (!options.yes && !(await dialogue.confirm?.("Go on?", true))) {
    const refusal = error("CONNECT_NEEDS_CONSENT", {
      what: "Nothing was changed",
      why: dialogue.confirm ? "You said no." : "There is no terminal in which to agree to this plan.",
      fix: commandLine(...wordsOf(place), ...(options.move ? ["--move"] : []), "--yes"),
    });
    const servers = moving.servers.map((server) => serverJson(server, canMove(server) ? "would_move" : "stayed"));
    return withFindings(
      [refusal],
      { ...place, hub, action: "planned", servers, plan: plannedFindings(plan) },
      () => "",
    );
  }

  const { action, moves, findings: last } = await connect(plan, dialogue);
  const findings = [...new Set([...moving.findings, ...moves.flatMap(({ server }) => server.findings), ...last])];
  const servers = moves.map(({ server, works }) => serverJson(server, works ? "moved" : "stayed"));
  // The plan has just shown its own warnings.
  const shown = plannedFindings(plan).filter(({ severity }) => severity === "warning");
  const { text } = withFindings(
    findings.filter((one) => !shown.includes(one)),
    {},
    () => describeResult(plan, moves),
  );
  return { ...withFindings(findings, { ...place, hub, action, servers }, () => ""), text };
}
