import * as z from "zod/mini";
import { request } from "../network/http.ts";
import { below, jsonOf, type ServiceOptions, trusting } from "../network/reply.ts";
import { orUnavailable, type Unavailable } from "../network/unreachable.ts";
import { publicNpmApi } from "./npm/config.node.ts";
import type { PackageSpec } from "./package-spec.ts";
import { usesOnlyPublicIndex } from "./pypi/indexes.node.ts";
import { projectName } from "./pypi/lookup.node.ts";

/** `uncounted`: nobody publishes a count for this package. */
export type Downloads = { status: "found"; weekly: number } | { status: "uncounted" } | Unavailable;

const Count = z.int().check(z.nonnegative());
const WeeklyCount = z.union([z.object({ downloads: Count }), z.object({ data: z.object({ last_week: Count }) })]);

/** Only the public registries count downloads, and the name of a package from any other is not theirs to see. */
async function countAddress({ ecosystem, name }: Omit<PackageSpec, "version">, env: NodeJS.ProcessEnv) {
  if (ecosystem === "npm") {
    const api = env.HIVE_MCP_NPM_DOWNLOADS_URL || (await publicNpmApi(name, env));
    return api && below(api, `downloads/point/last-week/${name}`);
  }
  const api = env.HIVE_MCP_PYPI_DOWNLOADS_URL || (usesOnlyPublicIndex(env) && "https://pypistats.org");
  return ecosystem === "pip" && api && below(api, `api/packages/${projectName(name)}/recent`);
}

/** A package's downloads in the last week. */
export function lookUpDownloads(spec: Omit<PackageSpec, "version">, options: ServiceOptions = {}): Promise<Downloads> {
  return orUnavailable<Downloads>(async () => {
    const address = await countAddress(spec, options.env ?? process.env);
    const reply = address ? await request(address, trusting(address, options)) : undefined;
    if (!reply || reply.status === 404) return { status: "uncounted" };
    const count = jsonOf(reply, WeeklyCount);
    return { status: "found", weekly: "downloads" in count ? count.downloads : count.data.last_week };
  });
}
