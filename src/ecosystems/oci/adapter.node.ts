import type { NodeAdapter } from "../node-adapter.ts";

export const oci: NodeAdapter = {
  lookUp: async (spec, options) => (await import("./lookup.node.ts")).lookUpImage(spec, options),
  registryOf: (name) => /^[^/.:]*[.:][^/]*(?=\/)/.exec(name)?.[0] ?? "docker.io",
  // An image is newer when its tag has moved to another digest.
  findNewer: (pin, { tagged, isOldEnough }) =>
    tagged.digest !== pin.digest && isOldEnough(tagged) ? tagged.version : undefined,
  resolve: undefined,
  install: async (request) => (await import("./image.node.ts")).pullImage(request),
  downloads: undefined,
};
