import { type Command, InvalidArgumentError, Option } from "commander";
import { CLIENT_IDS } from "../../clients/clients.ts";
import { listed } from "../../findings/text.ts";
import type { Role } from "../../formats/types.ts";
import { TRANSPORTS } from "../../launch/blocks.ts";
import { defineCommand, indexOption, repeated, wholeNumber } from "../define.ts";

const ROLES: Record<Role, true> = {
  researcher: true,
  architect: true,
  planner: true,
  maintainer: true,
  builder: true,
  "tester-reviewer": true,
  "frontend-browser-tester": true,
};

function roleList(text: string, earlier: string[] = []): string[] {
  const roles = text
    .split(",")
    .map((role) => role.trim())
    .filter(Boolean);
  if (roles.every((role) => Object.hasOwn(ROLES, role))) return [...new Set([...earlier, ...roles])];
  throw new InvalidArgumentError(`The roles are ${listed(Object.keys(ROLES))}.`);
}

function instanceName(text: string): string {
  if (/^[A-Za-z0-9][\w.-]{0,63}$/.test(text)) return text;
  throw new InvalidArgumentError(
    "A name has up to 64 letters, digits, dots, dashes and underscores, and starts with a letter or a digit.",
  );
}

const transportOption = (meaning: string) => new Option("--transport <transport>", meaning).choices(TRANSPORTS);
const clientOption = (meaning: string) => new Option("--client <client>", meaning).choices(CLIENT_IDS);
const scopeOption = () => new Option("--scope <scope>", "which of the client's configs").choices(["user", "project"]);
export const timeoutOption = () =>
  new Option("--timeout <seconds>", "how long a server may take to start").argParser(wholeNumber(1, 3600));

const withSettings = (command: Command): Command =>
  command
    .option("--set <NAME=value>", "set a credential or another variable", repeated)
    .option("--secret <NAME>", "the same, with the value typed unseen or piped in", repeated)
    .option("--header <Name: value>", "set an HTTP header", repeated)
    .option("--secret-header <Name>", "the same, with the value typed unseen or piped in", repeated);

const withConfinement = (command: Command): Command =>
  command
    .option("--allow-host <host>", "let a confined server reach HOST, HOST:PORT or *.DOMAIN too (repeatable)", repeated)
    .option(
      "--allow-path <path>",
      "let a confined server read and write this file or folder too (repeatable)",
      repeated,
    )
    .option("--confine", "start it in the sandbox again")
    .option("--no-confine", "start it outside the sandbox, with all of your permissions");

const withConsent = (command: Command): Command =>
  command
    .option("-y, --yes", "answer the ordinary questions with yes")
    .option("--allow-env <NAME>", "let it read a variable that a new release asks for, which --yes does not", repeated)
    .option("--accept-tools", "accept tools that differ from the contract, unless their text looks hostile");

const sensitiveOption = () =>
  new Option(
    "--accept-sensitive",
    "confirm a security-sensitive server, wider permissions, or a move to another package or address; --yes does not",
  );

const skipMalwareOption = () =>
  new Option("--skip-malware-check", "go on with an unlisted package although OSV cannot be reached");

function defineOffers(program: Command): void {
  defineCommand(program, {
    usage: "snippet <names...>",
    summary: "print what adds servers to a client",
    examples: ["snippet memory --client cursor", "snippet memory filesystem --client codex --os windows"],
    load: () => import("../commands/snippet.ts"),
  })
    .addOption(clientOption("the client to write for").makeOptionMandatory())
    .addOption(
      new Option("--os <os>", "the system that it runs on (default: this one)").choices(["linux", "macos", "windows"]),
    )
    .addOption(indexOption());

  defineCommand(program, {
    usage: "suggest [dir]",
    summary: "offer servers that fit a project, and install the ones you choose",
    examples: ["suggest", "suggest ./web --install context7", "suggest --project --yes"],
    load: () => import("../commands/suggest.ts"),
  })
    .option("--install <names...>", "install these of the suggested servers")
    .option("-y, --yes", "ask nothing, and install every suggested server unless --install names some")
    .option("--project", "write the chosen servers in the project's mcp_registry.json, for `sync` to install")
    .option("--conformance <level>", "also offer the servers for this conformance level")
    .addOption(indexOption());
}

function defineInstall(program: Command): void {
  const install = defineCommand(program, {
    usage: "install <names...>",
    summary:
      "install servers or a pack from the registry, or any npm:PACKAGE or pypi:PACKAGE, and check that they start",
    examples: [
      "install sequential-thinking",
      "install jira --secret ATLASSIAN_API_TOKEN --client cursor",
      "install memory --version 1.0.0",
      "install npm:@acme/weather-mcp --secret WEATHER_API_KEY -- --stdio",
      "install playwright --as headless -- --headless",
      "install filesystem --project --set FILESYSTEM_ROOT=.",
    ],
    load: () => import("../commands/install.ts"),
  })
    .option("--as <name>", "install it as a further instance, with settings and data of its own", instanceName)
    .option("--project", "install it for the project in this folder, and write it in mcp_registry.json and its lock")
    .option("--version <version>", "a release of the entry, which is then pinned")
    .addOption(transportOption("in place of the entry's default"))
    .addOption(indexOption())
    .addOption(clientOption("also write it into this client's config"))
    .addOption(scopeOption())
    .option("--roles <roles>", "the agent roles that get it, with commas between", roleList)
    .option("--force", "install it again though it is installed")
    .addOption(timeoutOption());
  withConfinement(withConsent(withSettings(install)))
    .addOption(sensitiveOption())
    .addOption(skipMalwareOption());

  defineCommand(program, {
    usage: "sync [dir]",
    summary: "install the servers of a project's mcp_registry.json, and write its lock",
    examples: ["sync", "sync --frozen --yes"],
    load: () => import("../commands/sync.ts"),
  })
    .option("--frozen", "fail if the lock would change")
    .option("-y, --yes", "agree to run what the project's files say")
    .option("--accept-sensitive", "confirm a security-sensitive server, or wider permissions; --yes does not")
    .option("--accept-tools", "accept tools that differ from the contract or the lock, unless their text looks hostile")
    .option("--skip-malware-check", "install an unlisted package although OSV cannot be reached")
    .addOption(timeoutOption());

  const add = defineCommand(program, {
    usage: "add [args...]",
    summary: "add a server of your own, without connecting to it",
    examples: [
      "add --name notes --transport stdio --command node -- notes-server.js",
      "add --name wiki --transport http --url https://wiki.example.com/mcp --secret-header Authorization",
      "add --from manifest.json",
    ],
    load: () => import("../commands/add.ts"),
  })
    .option("--name <name>", "what to call it")
    .addOption(transportOption("how it is reached"))
    .option("--url <url>", "its address, for http or sse")
    .option("--socket-path <path>", "its socket, for unix")
    .option("--command <command>", "the program to start, for stdio; its arguments follow --")
    .option("--cwd <dir>", "the folder to start it in")
    .option("--description <text>", "what it is for")
    .addOption(
      new Option("--from <file>", "read it from a manifest").conflicts(["url", "socketPath", "command", "cwd"]),
    );
  withSettings(add);

  defineCommand(program, {
    usage: "remove <names...>",
    summary: "remove servers, with their packages and credentials",
    examples: ["remove memory", "remove memory --client cursor"],
    load: () => import("../commands/remove.ts"),
  })
    .addOption(clientOption("only take it out of this client's config"))
    .option("--force", "with --client, also take out an entry that hive-mcp did not write")
    .addOption(
      new Option("--project", "only this project's server, even if its file no longer names it").conflicts("client"),
    )
    .addOption(scopeOption());
}

function defineUpkeep(program: Command): void {
  defineCommand(program, {
    usage: "enable <names...>",
    summary: "let agents use servers again",
    examples: ["enable memory"],
    load: () => import("../commands/enable.ts"),
  });
  defineCommand(program, {
    usage: "disable <names...>",
    summary: "keep servers installed, but away from agents",
    examples: ["disable memory"],
    load: () => import("../commands/disable.ts"),
  });

  defineCommand(program, {
    usage: "list",
    summary: "list the installed servers",
    examples: ["list", "list --available"],
    load: () => import("../commands/list.ts"),
  })
    .option("--available", "list the registry's servers and packs instead")
    .addOption(indexOption().implies({ available: true }));

  defineCommand(program, {
    usage: "info <name>",
    summary: "describe a server, installed or not",
    examples: ["info memory", "info memory --agents ./agents"],
    load: () => import("../commands/info.ts"),
  })
    .option("--agents <dir>", "also name the agents under this folder that use it")
    .addOption(indexOption());

  const config = defineCommand(program, {
    usage: "config [name]",
    summary: "show or change a server's settings, or with no name the index's",
    examples: [
      "config jira --set ATLASSIAN_SITE_NAME=acme --secret ATLASSIAN_API_TOKEN",
      "config filesystem --deny 'move_*' --deny write_file",
      "config --index-url https://mcp.example.com/registry_index.json --index-token",
    ],
    load: () => import("../commands/config.ts"),
  });
  withConfinement(withConsent(withSettings(config)))
    .option("--revoke <host|path>", "take back an --allow-host or an --allow-path", repeated)
    .option("--unset <NAME>", "remove a variable or a header", repeated)
    .option("--allow <tool>", "give agents only such tools; * matches any text (repeatable)", repeated)
    .option("--deny <tool>", "keep such tools from agents, even if they are allowed (repeatable)", repeated)
    .option("--read-only", "give agents only the tools that are recorded as read-only")
    .option("--no-read-only", "remove that rule")
    .option("--clear-rules", "remove all three rules, before adding any that are given")
    .addOption(new Option("--auto-update <state>", "whether a plain `update` moves it").choices(["on", "off"]))
    .option("--no-check", "do not start the server to see its tools")
    .option("--index-url <file|url>", "the index to use from now on; `default` for the public one")
    .option("--index-token", "set the index's token, typed unseen or piped in")
    .option("--no-index-token", "remove the index's token")
    .option("--refresh-hours <hours>", "how long the index is cached", wholeNumber(0, 8760));

  const update = defineCommand(program, {
    usage: "update [names...]",
    summary: "fetch the index, show what would change in the tools, and update",
    examples: ["update --dry-run", "update memory --allow-breaking"],
    load: () => import("../commands/update.ts"),
  })
    .option("--dry-run", "only show what would change")
    .option("--allow-breaking", "go on at a breaking change")
    .option("--unpin", "release the named servers from their pins")
    .addOption(timeoutOption());
  withConsent(withSettings(update)).addOption(sensitiveOption()).addOption(skipMalwareOption());

  defineCommand(program, {
    usage: "accept <name>",
    summary: "show how a server's tools have changed, and accept them",
    examples: ["accept memory --dry-run", "accept memory"],
    load: () => import("../commands/accept.ts"),
  })
    .option("--dry-run", "only show the changes")
    .option("--accept-tools", "accept without asking, unless the new text looks hostile")
    .option("-y, --yes", "has no effect: a change needs a terminal or --accept-tools")
    .addOption(timeoutOption());
}

export function defineLocalCommands(program: Command): void {
  defineOffers(program);
  defineInstall(program);
  defineUpkeep(program);
}
