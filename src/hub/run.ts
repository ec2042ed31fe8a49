import { basename } from "node:path";
import { printable } from "../findings/text.ts";
import { timestamp } from "../formats/json-value.ts";
import { policyPaths } from "../local/state/policy-files.ts";
import type { HttpOptions } from "./http/server.ts";
import { type Audience, Hub } from "./hub.ts";
import { logToStderr as log, logFailure } from "./log.ts";
import { hubPaths } from "./paths.ts";
import { type SkillsOptions, serveSkills } from "./skills/serve.ts";
import { serveStdio } from "./stdio.ts";
import type { View } from "./view.ts";

export interface ServeOptions extends SkillsOptions {
  agent?: string;
  http?: number;
  compact?: boolean;
  catalog?: boolean;
  index?: string;
  discover?: boolean;
  /** In seconds, as is the next. */
  idleTimeout: number;
  callTimeout: number;
  maxSessions: number;
  logArguments?: boolean;
  json?: boolean;
}

const untilSignalled = (): Promise<unknown> =>
  new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });

async function audienceOf({ agent, discover }: ServeOptions): Promise<Audience> {
  if (agent !== undefined) return (await import("../local/agents.ts")).readAgent(agent).folder;
  // With `--discover`, serving every enabled server would defeat the selection of the project that it connects to.
  return discover ? {} : { profile: "all" };
}

const directions = ({ url, token_file }: { url: string; token_file: string }): string =>
  [
    `MCP:    ${url}`,
    `Token:  \`hive-mcp token\` prints it, from ${token_file}. Send it as "Authorization: Bearer TOKEN".`,
    `Skills: ${new URL("/docs", url)}. In a browser, give any user name and the token as the password.`,
  ].join("\n");

async function listen(hub: Hub, view: View, options: HttpOptions & { folder: string; json?: boolean }): Promise<void> {
  const [{ serveHttp }, { announce }] = await Promise.all([
    import("./http/server.ts"),
    import("./instances/announcements.ts"),
  ]);
  const { folder } = options;
  const signalled = untilSignalled();
  const { id, url, close } = await serveHttp(hub, view, options);
  const withdraw = announce({
    id,
    name: basename(folder),
    folder,
    url,
    pid: process.pid,
    started_at: timestamp(new Date()),
    policies: policyPaths(),
  });
  const address = { url, id, token_file: hubPaths().token };
  log("listening", address);
  process.stdout.write(`${options.json ? JSON.stringify(address) : printable(directions(address))}\n`);
  await signalled;
  withdraw();
  close();
}

/** Serves until the client leaves or a signal comes, and then stops every server. */
export async function runHub(options: ServeOptions): Promise<void> {
  const timing = { idleMs: options.idleTimeout * 1000, callTimeoutMs: options.callTimeout * 1000 };
  const audience = await audienceOf(options);
  const hub = new Hub({ ...timing, compact: options.compact, log });
  try {
    if (options.logArguments) await hub.logArguments();
    if (options.catalog) hub.add((await import("./catalog.ts")).catalogSource(options.index));
    if (options.discover) hub.add((await import("./instances/discover.ts")).discoverSource(hub, timing));
    const { source: skills, routes } = await serveSkills(hub, hub.callLog, options);
    hub.add(skills);
    // Each server gets a line in the log now, and one write for all of them wakes the client once.
    process.stderr.cork();
    const view = await hub.viewFor(audience).finally(() => process.stderr.uncork());
    // An error caused by one server's odd message must not stop the hub for every agent.
    process.on("uncaughtException", (cause) => logFailure(log, "fault", cause));

    const { http: port, maxSessions, json } = options;
    const folder = typeof audience === "string" ? audience : process.cwd();
    if (port === undefined) await Promise.race([serveStdio(hub, view), untilSignalled()]);
    else await listen(hub, view, { port, maxSessions, routes, folder, json });
  } finally {
    await hub.close();
  }
}
