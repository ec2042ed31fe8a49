import type { Socket } from "node:dgram";
import { resolveSrv, resolveTxt } from "node:dns/promises";
import { type Answer, decode, encode, type Question, RECURSION_AVAILABLE, RECURSION_DESIRED } from "dns-packet";
import type { NetworkPolicy } from "./policy.ts";

const NO_SUCH_NAME = 3;
const MAX_NAMES = 60_000;
const HOST_NAME = /^(?=.{1,253}$)[\w-]+(\.[\w-]+)*$/;

/** Gives each permitted name a loopback address of its own, so that a connection's address tells its host. */
export class StandInAddresses {
  readonly #byName = new Map<string, string>();
  readonly #byAddress = new Map<string, string>();

  addressOf(name: string): string | undefined {
    const count = this.#byName.size;
    if (!this.#byName.has(name) && count < MAX_NAMES) {
      const address = `127.64.${Math.floor(count / 250)}.${(count % 250) + 1}`;
      this.#byName.set(name, address);
      this.#byAddress.set(address, name);
    }
    return this.#byName.get(name);
  }

  nameAt(address: string): string | undefined {
    return this.#byAddress.get(address);
  }
}

/** Answers a sandbox's look-ups. No query about a name that is not permitted leaves the machine. */
export function serveDns(socket: Socket, policy: NetworkPolicy, standIns: StandInAddresses): void {
  /** Undefined means that there is no such name. */
  async function answersTo({ name, type }: Question): Promise<Answer[] | undefined> {
    // `_mongodb._tcp.example.com` asks about example.com.
    const host = name.toLowerCase().replace(/^(_[\w-]+\.)+/, "");
    if (!HOST_NAME.test(host) || /^localhost$|\.(in-addr|ip6)\.arpa$/.test(host)) return undefined;
    const isPermitted = policy.ports.some((port) => policy.access(host, port) !== "none");
    const address = isPermitted ? standIns.addressOf(host) : undefined;
    policy.onLookup?.(host, address);
    if (!isPermitted) {
      policy.onRefusal?.({ host, reason: "not-permitted" });
      return undefined;
    }
    if (type === "SRV")
      return (await resolveSrv(name)).map((data) => ({ name, type, data: { ...data, target: data.name } }));
    if (type === "TXT") return (await resolveTxt(name)).map((data) => ({ name, type, data }));
    return type === "A" && address ? [{ name, type: "A", data: address }] : [];
  }

  async function reply(query: Buffer): Promise<Buffer> {
    const { id, questions = [] } = decode(query);
    const answers = questions[0] && (await answersTo(questions[0]).catch(() => []));
    const flags = RECURSION_DESIRED | RECURSION_AVAILABLE | (answers ? 0 : NO_SUCH_NAME);
    return encode({ type: "response", id, flags, questions, answers });
  }

  // What is not a query gets no answer, and neither does a sandbox that has ended.
  const ignore = () => {};
  socket.on("error", ignore).on("message", (query, { port, address }) => {
    reply(query)
      .then((packet) => socket.send(packet, port, address))
      .catch(ignore);
  });
}
