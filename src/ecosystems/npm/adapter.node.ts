import { below } from "../../network/reply.ts";
import { newerVersion } from "../newer-version.ts";
import type { NodeAdapter } from "../node-adapter.ts";

export const npm: NodeAdapter = {
  lookUp: async (spec, options) => (await import("./lookup.node.ts")).lookUpNpm(spec, options),
  async *registries(name) {
    yield* (await import("./config.node.ts")).npmRegistries(name);
  },
  findNewer: newerVersion,
  resolve: async (request) => (await import("./resolve.node.ts")).resolveNpm(request),
  install: async (request) => (await import("./install.node.ts")).installNpm(request),
  runnerCopy: async (pin, runsScripts) => (await import("./npx-copy.node.ts")).npxCopy(pin, runsScripts),
  downloads: {
    async address(name, env) {
      const api = env.HIVE_MCP_NPM_DOWNLOADS_URL || (await (await import("./config.node.ts")).publicNpmApi(name, env));
      return api && below(api, `downloads/point/last-week/${name}`);
    },
    countAt: ["downloads"],
    // npm publishes no limit, and has refused a client after about 40 quick requests.
    requestsPerMinute: 30,
  },
};
