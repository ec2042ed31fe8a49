// What a confined server was refused. The guard tells of hosts. A path can be known only from the words of a failure.
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { type Finding, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { formatHost, type HostRule, matchesHost, WEB_PORTS } from "../../formats/host-pattern.ts";
import { DAY_MS } from "../../formats/time.ts";
import { isUnder } from "../../launch/permissions.ts";
import { commandLine } from "../../launch/shell.ts";
import type { NetworkPolicy, Refusal } from "../../process/guard/policy.ts";
import { type Mount, SYSTEM_PATHS } from "../../process/mounts.ts";
import { isSecretVariable } from "../servers/secrets.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { absolutePath, dataFolder } from "../state/home.ts";
import { readVersionedFile, writeVersionedFile } from "../state/private-files.ts";
import { holdsHome, isOutOfReach, mountAt, realPathOf } from "./files.ts";
import { keptAt } from "./own-folders.ts";

const MAX_KEPT = 20;
const MAX_NAMED = 5;
const MAX_TEXT = 20_000;
const REMEMBERED_MS = 7 * DAY_MS;

const QUOTED_PATH = /(['"`])((?:~|\.\.?)?\/[^'"`\n]+|[\w.-]+(?:\/[\w.-]+)*\.\w+)\1/g;
const BARE_PATH = /(?<=^|[\s=(]|file:\/\/)~?\/[^\s'"`,:;()]*[^\s'"`,:;().]/gm;
const ADDRESS_AND_PORT = /(?<![\w.-])([\w.-]+):(\d{1,5})\b/g;

type Refused = Refusal | { path: string };

/** What one start of a server can reach. */
interface Reach {
  policy?: NetworkPolicy;
  blocked: HostRule[];
  mounts: Mount[];
  own: string[];
  cwd: string;
}

const latest = new WeakMap<InstalledServer, Refusals>();

const keyOf = (refused: Refused): string => ("path" in refused ? refused.path : formatHost(refused));

export class Refusals {
  readonly #server: InstalledServer;
  #reach: Reach;
  readonly #hosts = new Map<string, { refusal: Refusal; at: number }>();
  readonly #namesByStandIn = new Map<string, string>();
  readonly #remembered = new Set<string>();
  /** When the guard last refused something, as `performance.now()` gives it. */
  lastAt = -1;

  private constructor(server: InstalledServer, reach: Reach) {
    this.#server = server;
    this.#reach = reach;
  }

  /** A server may have several processes at once, and they share one record. */
  static begin(server: InstalledServer, reach: Reach): Refusals {
    const refusals = latest.get(server) ?? new Refusals(server, reach);
    refusals.#reach = reach;
    latest.set(server, refusals);
    return refusals;
  }

  /** Undefined until this process has started the server in the sandbox. */
  static of(server: InstalledServer): Refusals | undefined {
    return latest.get(server);
  }

  readonly onLookup = (name: string, standIn?: string): void => {
    if (standIn) this.#namesByStandIn.set(standIn, name);
  };

  readonly onRefusal = (refusal: Refusal): void => {
    if (!this.#stillStands(refusal)) return;
    this.lastAt = performance.now();
    this.#hosts.delete(keyOf(refusal));
    this.#hosts.set(keyOf(refusal), { refusal, at: this.lastAt });
    for (const key of [...this.#hosts.keys()].slice(0, -MAX_KEPT)) this.#hosts.delete(key);
    this.#remember(refusal);
  };

  /** What may explain a failure with this text: the hosts refused since a time, and what the text names. */
  explain(fullText: string, since = 0, command = ["config", this.#server.name]): Finding[] {
    const text = fullText.slice(0, MAX_TEXT);
    const hosts = [...this.#hosts.values()].filter(({ refusal, at }) => at >= since || text.includes(refusal.host));
    const named = [...this.#portsIn(text), ...this.#pathsIn(text)].filter((one) => this.#stillStands(one));
    const all = new Map([...named, ...hosts.map(({ refusal }) => refusal)].map((one) => [keyOf(one), one]));
    const shown = [...all.values()].slice(0, MAX_NAMED);
    for (const refused of shown) this.#remember(refused);
    return shown.map((refused) => this.#findingFor(refused, command));
  }

  /** What it was refused in the last week and would be refused now, and which of these paths it cannot see. */
  standing(paths: string[]): Finding[] {
    const recent = this.#stored().filter(({ at }) => Date.now() - at < REMEMBERED_MS);
    const all = [...recent.map(({ refused }) => refused), ...paths.map((path) => ({ path }))];
    return [...new Map(all.map((one) => [keyOf(one), one])).values()]
      .filter((refused) => this.#stillStands(refused))
      .map((refused) => this.#findingFor(refused, ["config", this.#server.name]));
  }

  /** A connection to a port that the guard does not listen on is never seen, but the server's error may name it. */
  #portsIn(text: string): Refusal[] {
    const names = new Set(this.#namesByStandIn.values());
    return [...text.matchAll(ADDRESS_AND_PORT)].flatMap(([, address = "", digits]) => {
      const host = this.#namesByStandIn.get(address) ?? address.toLowerCase();
      const isHost = names.has(host) || /^(localhost|\d+(\.\d+){3})$/.test(host);
      const port = Number(digits);
      return isHost && port > 0 && port < 65536 ? { host, port, reason: "not-permitted" as const } : [];
    });
  }

  #pathsIn(text: string): { path: string }[] {
    const written = [
      ...[...text.matchAll(QUOTED_PATH)].map(([, , path = ""]) => path),
      ...(text.match(BARE_PATH) ?? []),
    ];
    return [...new Set(written)].slice(0, MAX_KEPT).flatMap((one) => {
      const path = absolutePath(one, this.#reach.cwd);
      // For a file that it was to make, the folder is what it lacks.
      const lacked = existsSync(path) || !/^~?\//.test(one) ? path : dirname(path);
      return holdsHome(lacked) || lacked === "/tmp" ? [] : { path: lacked };
    });
  }

  #stillStands(refused: Refused): boolean {
    const { policy, blocked } = this.#reach;
    if ("path" in refused) return this.#isUnseen(refused.path);
    const { host, port, reason } = refused;
    // Programs look the machine's own name up only to learn their address.
    const isQuiet = blocked.some((rule) => matchesHost(rule, host)) || (!port && host === hostname().toLowerCase());
    if (!policy || (reason === "not-permitted" && isQuiet)) return false;
    const aliases = /^(localhost|127\.0\.0\.1)$/.test(host) ? ["localhost", "127.0.0.1", "::1"] : [host];
    const access = aliases.flatMap((name) => (port ? [port] : policy.ports).map((one) => policy.access(name, one)));
    if (reason === "private-address") return !access.includes("private");
    return reason === "unreachable" || access.every((one) => one === "none");
  }

  #isShown(path: string): boolean {
    const { mounts, own } = this.#reach;
    return isUnder(path, SYSTEM_PATHS) || (mountAt(mounts, path)?.source !== undefined && !keptAt(mounts, own, path));
  }

  /** Whether the machine has something at the path, and the server is not shown it. */
  #isUnseen(path: string): boolean {
    const { mounts } = this.#reach;
    const real = realPathOf(path);
    // A link in a permitted folder may lead out of it.
    const leadsOut =
      real !== undefined && !this.#isShown(real) && !isUnder(real, [mountAt(mounts, path)?.source ?? path]);
    return real !== undefined && !isUnder(path, SYSTEM_PATHS) && (!this.#isShown(path) || leadsOut);
  }

  #findingFor(refused: Refused, command: string[]): Finding {
    const name = quoted(this.#server.name);
    const permit = (...flag: string[]) => `If you want to permit that: ${commandLine(...command, ...flag)}`;
    if ("path" in refused) {
      const real = realPathOf(refused.path) ?? refused.path;
      // A link that it can see lacks only its target. One that it cannot see must be permitted by its own name.
      const path = this.#isShown(refused.path) ? real : refused.path;
      const target = real === refused.path ? "" : `, which leads to ${real}`;
      const { values } = this.#server;
      const secret = Object.keys(values).find(
        (key) => values[key] === refused.path && isSecretVariable(this.#server, key),
      );
      const what = `${name} is confined, and cannot see ${secret ? `the path in ${secret}` : refused.path + target}`;
      if (!isOutOfReach(real))
        return warning("CONFINED_PATH_REFUSED", {
          what,
          why: "It is not among its permitted files.",
          fix: secret ? `${permit("--allow-path")} …` : permit("--allow-path", path),
        });
      const why = "No confined server sees Hive's own folder or the keychain.";
      return warning("CONFINED_PATH_REFUSED", { what, why, fix: "Keep the file in another folder." });
    }
    const { host, port, reason, detail } = refused;
    const address = formatHost({ host, port });
    if (reason === "unreachable")
      return warning("CONFINED_HOST_UNREACHABLE", {
        what: `${name} could not connect to ${address} (${detail})`,
        why: "The host is permitted. In the sandbox, such a failure shows as a connection that was reset.",
        fix: "Check the address, the network and your proxy.",
      });
    const why =
      reason === "private-address"
        ? "That name leads to a private address, which only you can permit."
        : `It is not among its permitted hosts.${port ? "" : " For a port other than 80 or 443, add :PORT to the name."}`;
    const fix = permit("--allow-host", port && WEB_PORTS.includes(port) ? formatHost({ host }) : address);
    return warning("CONFINED_HOST_REFUSED", { what: `${name} is confined, and was refused ${address}`, why, fix });
  }

  get #file(): string {
    return join(dataFolder(this.#server), "refused.json");
  }

  #stored(): { refused: Refused; at: number }[] {
    return readVersionedFile<{ refusals: { refused: Refused; at: number }[] }>(this.#file)?.refusals ?? [];
  }

  /** For `doctor`. A server that tries name after name must not keep the disk busy. */
  #remember(refused: Refused): void {
    const key = keyOf(refused);
    const isOutage = "reason" in refused && refused.reason === "unreachable";
    if (isOutage || this.#remembered.has(key) || this.#remembered.size >= MAX_KEPT) return;
    this.#remembered.add(key);
    try {
      const others = this.#stored().filter((stored) => keyOf(stored.refused) !== key);
      if (existsSync(dirname(this.#file)))
        writeVersionedFile(this.#file, { refusals: [...others, { refused, at: Date.now() }].slice(-MAX_KEPT) });
    } catch {
      // The call is told all the same.
    }
  }
}
