/** Where things are on the site, relative to its address. Pages import this too, so it uses no Node API. */
export const sitePaths = {
  browse: "browse/",
  stack: "stack/",
  compare: "compare/",
  status: "status/",
  intake: "intake/",
  submit: "submit/",
  skills: "skills/",
  docs: "docs/",
  getCommand: "docs/#command",
  categories: "categories/",
  server: (name: string) => `servers/${name}/`,
  tools: (name: string) => `servers/${name}/tools/`,
  skill: (name: string) => `skills/${name}/`,
  category: (name: string) => `categories/${name}/`,
  tag: (name: string) => `tags/${name}/`,
  doc: (name: string) => `docs/${name}/`,

  feed: "feed.xml",
  sitemap: "sitemap.xml",
  llms: "llms.txt",
  searchData: "api/search.json",
  names: "api/names.json",
  outline: "api/outline.json",
  intakeData: "api/intake.json",
  officialList: "v0.1/servers/",
  skillDetails: (name: string) => `api/skills/${name}.json`,
  badge: (name: string) => `badges/${name}.svg`,
  serverJson: (officialName: string) => `v0.1/servers/${officialName}/server.json`,
};

/** A file of the site: its path and its content. */
export type SiteFile = [path: string, content: string | Uint8Array];
