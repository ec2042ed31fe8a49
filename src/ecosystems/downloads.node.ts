import * as z from "zod/mini";
import { valueAt } from "../formats/json-value.ts";
import { request } from "../network/http.ts";
import { jsonOf, type ServiceOptions, trusting, unexpected } from "../network/reply.ts";
import { orUnavailable, type Unavailable } from "../network/unreachable.ts";
import { NODE_ADAPTERS } from "./adapters.node.ts";
import type { PackageSpec } from "./package-spec.ts";

/** `uncounted`: nobody publishes a count for this package. */
export type Downloads = { status: "found"; weekly: number } | { status: "uncounted" } | Unavailable;

const Count = z.int().check(z.nonnegative());

/** The host that counts a package's downloads, with its rate limit. Undefined when there is none to ask. */
export async function downloadService({ ecosystem, name }: Omit<PackageSpec, "version">) {
  const counter = NODE_ADAPTERS[ecosystem].downloads;
  const address = await orUnavailable(async () => counter?.address(name, process.env));
  const host = typeof address === "string" && URL.parse(address)?.host;
  return counter && host ? { host, perMinute: counter.requestsPerMinute } : undefined;
}

/** A package's downloads in the last week. */
export function lookUpDownloads(spec: Omit<PackageSpec, "version">, options: ServiceOptions = {}): Promise<Downloads> {
  return orUnavailable<Downloads>(async () => {
    const counter = NODE_ADAPTERS[spec.ecosystem].downloads;
    const address = await counter?.address(spec.name, options.env ?? process.env);
    if (!counter || !address) return { status: "uncounted" };
    const reply = await request(address, trusting(address, options));
    if (reply.status === 404) return { status: "uncounted" };
    const { data: weekly } = Count.safeParse(valueAt(jsonOf(reply, z.unknown()), counter.countAt));
    if (weekly === undefined) throw unexpected(reply);
    return { status: "found", weekly };
  });
}
