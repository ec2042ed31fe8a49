import { below } from "../../network/reply.ts";
import { newerVersion } from "../newer-version.ts";
import type { NodeAdapter } from "../node-adapter.ts";
import { projectName } from "./adapter.ts";

export const pypi: NodeAdapter = {
  lookUp: async (spec, options) => (await import("./lookup.node.ts")).lookUpPypi(spec, options),
  async *registries() {
    const { pythonIndexes, builtInDefault } = await import("./indexes.node.ts");
    yield* pythonIndexes();
    yield builtInDefault(process.env);
  },
  findNewer: newerVersion,
  resolve: async (request) => (await import("./resolve.node.ts")).resolvePypi(request),
  install: async (request) => (await import("./install.node.ts")).installPypi(request),
  downloads: {
    async address(name, env) {
      const { usesOnlyPublicIndex } = await import("./indexes.node.ts");
      const api = env.HIVE_MCP_PYPI_DOWNLOADS_URL || (usesOnlyPublicIndex(env) ? "https://pypistats.org" : undefined);
      return api && below(api, `api/packages/${projectName(name)}/recent`);
    },
    countAt: ["data", "last_week"],
    requestsPerMinute: 30,
  },
};
