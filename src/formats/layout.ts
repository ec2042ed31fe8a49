/** Where things are in a registry, relative to its root. The same paths hold beside a fetched index. */
export const layout = {
  index: "registry_index.json",
  servers: "registry/servers",
  skills: "registry/skills",
  histories: "registry/history",
  taxonomy: "registry/taxonomy.json",
  packs: "registry/packs.json",
  settings: "registry/settings.json",
  intake: "registry/intake.json",
  entry: (name: string) => `registry/servers/${name}`,
  manifest: (name: string) => `registry/servers/${name}/manifest.json`,
  contract: (name: string) => `registry/servers/${name}/contract.json`,
  lock: (name: string) => `registry/servers/${name}/lock.json`,
  readme: (name: string) => `registry/servers/${name}/README.md`,
  /** Only in an entry that `registry pull` wrote. */
  pullRecord: (name: string) => `registry/servers/${name}/upstream.json`,
  history: (name: string) => `registry/history/${name}.json`,
  /** The lock of a release in the history, which stays when a later release replaces `lock.json`. */
  releaseLock: (name: string, treeDigest: string) =>
    `registry/history/${name}/${treeDigest.replace("sha256:", "")}.lock.json`,
  /** On the site alone: `{entry, manifest, contract, history}` in one file. */
  serverDetails: (name: string) => `api/servers/${name}.json`,
};
