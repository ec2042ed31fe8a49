import pLimit from "p-limit";
import * as z from "zod/mini";
import { byCodeUnit, oneLine, truncate } from "../findings/text.ts";
import type { Advisory } from "../formats/types.ts";
import { request } from "../network/http.ts";
import { below, jsonOf, looseText, type ServiceOptions, trusting, unexpected } from "../network/reply.ts";
import { orUnavailable, type Unavailable, UnreachableError } from "../network/unreachable.ts";
import { ADAPTERS } from "./adapters.ts";
import { isMalware } from "./facts.ts";
import type { Ecosystem } from "./package-spec.ts";

export interface ExactPackage {
  ecosystem: Ecosystem;
  name: string;
  /** An empty one asks about every release. */
  version: string;
}

const BATCH_SIZE = 1000;
const MAX_PAGES = 10;

const Id = z.string().check(z.regex(/^[A-Za-z0-9][A-Za-z0-9._:-]{0,99}$/));
const Batch = z.object({
  results: z.array(z.object({ vulns: z.optional(z.array(z.object({ id: Id }))), next_page_token: looseText })),
});

const osvAddress = ({ env = process.env }: ServiceOptions): string => env.HIVE_MCP_OSV_URL || "https://api.osv.dev";

async function queryBatch(packages: ExactPackage[], options: ServiceOptions): Promise<Advisory[]> {
  const advisories: Advisory[] = [];
  let open: (ExactPackage & { page_token?: string })[] = packages;
  for (let page = 0; open.length > 0; page++) {
    if (page === MAX_PAGES) throw new UnreachableError(`OSV sent more than ${MAX_PAGES} pages`);
    const queries = open.map(({ ecosystem, name, version, page_token }) => ({
      package: { ecosystem: ADAPTERS[ecosystem].osvName, name },
      version: version || undefined,
      page_token,
    }));
    const reply = await request(below(osvAddress(options), "v1/querybatch"), {
      ...trusting(osvAddress(options), options),
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ queries }),
    });
    const { results } = jsonOf(reply, Batch);
    if (results.length !== open.length) throw unexpected(reply);
    open = open.flatMap((asked, index) => {
      const { vulns = [], next_page_token } = results[index] ?? {};
      advisories.push(...vulns.map(({ id }) => ({ id, package: asked.name, version: asked.version })));
      return next_page_token ? [{ ...asked, page_token: next_page_token }] : [];
    });
  }
  return advisories;
}

const Details = z.object({
  summary: looseText,
  aliases: z.catch(z.array(z.string()), []),
  database_specific: z.catch(z.object({ cwe_ids: z.array(z.string()) }), { cwe_ids: [] }),
});

/** "Embedded malicious code". GitHub files malware under an ordinary GHSA id with this weakness. */
const MALWARE_CWE = "CWE-506";

/** Empty when OSV does not answer, since an advisory counts without its details. */
async function detailsOf(id: string, options: ServiceOptions): Promise<Pick<Advisory, "summary" | "malware">> {
  const address = osvAddress(options);
  const details = await orUnavailable(async () =>
    jsonOf(await request(below(address, `v1/vulns/${id}`), { ...trusting(address, options), retries: 0 }), Details),
  );
  if (!("aliases" in details)) return {};
  const { summary, aliases, database_specific } = details;
  const malware = database_specific.cwe_ids.includes(MALWARE_CWE) || aliases.some((id) => id.startsWith("MAL-"));
  return { ...(summary && { summary: truncate(oneLine(summary), 300) }), ...(malware && { malware }) };
}

/** What OSV reports for these releases, malware first. It knows nothing of images. */
export function lookUpAdvisories(
  packages: readonly ExactPackage[],
  options: ServiceOptions = {},
): Promise<{ status: "found"; advisories: Advisory[] } | Unavailable> {
  const known = packages.filter(({ ecosystem }) => ADAPTERS[ecosystem].osvName);
  const distinct = [...new Map(known.map((one) => [`${one.ecosystem} ${one.name} ${one.version}`, one])).values()];
  return orUnavailable(async () => {
    const found: Advisory[] = [];
    for (let start = 0; start < distinct.length; start += BATCH_SIZE)
      found.push(...(await queryBatch(distinct.slice(start, start + BATCH_SIZE), options)));
    // Only its details tell whether an advisory is about malware, so each one is read, once.
    const ids = [...new Set(found.map(({ id }) => id))];
    const details = new Map(await pLimit(10).map(ids, async (id) => [id, await detailsOf(id, options)] as const));
    const advisories = found
      .map((advisory) => ({ ...advisory, ...details.get(advisory.id) }))
      .sort((a, b) => Number(isMalware(b)) - Number(isMalware(a)) || byCodeUnit(a.id, b.id));
    return { status: "found", advisories };
  });
}
