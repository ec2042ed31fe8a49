// These libraries of npm's come without types.

declare module "bin-links" {
  export default function binLinks(options: { path: string; pkg: object }): Promise<unknown>;
}

declare module "npm-normalize-package-bin" {
  export default function normalizeBin(packageJson: object): { bin?: Record<string, string> };
}

declare module "cacache" {
  const cacache: {
    get: { byDigest(cache: string, digest: string): Promise<Buffer> };
    put(cache: string, key: string, bytes: Buffer): Promise<unknown>;
  };
  export default cacache;
}

declare module "@npmcli/agent" {
  export function getAgent(url: URL, options: object): import("node:http").Agent;
}
