import { posix } from "node:path";
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { defaultSettings, repositoryUrl } from "../../src/formats/settings.ts";
import { href } from "../markup/links.ts";
import { type Rendered, renderMarkdown } from "./markdown.ts";

const sources = import.meta.glob<string>(["../../docs/*.md", "../../CONTRIBUTING.md"], {
  query: "?raw",
  import: "default",
  eager: true,
});

/** The order of the sidebar. A page that is not named here goes in the last group. */
const GROUPS = {
  "Use servers": [
    "audit",
    "install",
    "permissions",
    "secrets",
    "clients",
    "search",
    "selection",
    "team",
    "hub",
    "call-log",
    "skills",
    "migrating",
    "troubleshooting",
  ],
  Publish: ["publish", "contributing", "manifest"],
  Reference: ["glossary", "commands", "manifest-reference", "codes", "api", "security"],
  "The project": ["maintaining", "intake", "private-registry", "policy", "architecture", "performance"],
};

export interface Doc extends Rendered {
  name: string;
  title: string;
  /** Its path in the repository. */
  file: string;
}

const COMMENT = /^<!--[\s\S]*?-->/gm;

/** A table's narrow column would break a figure from its unit or its sign. */
const INSIDE_A_FIGURE = /(?<=^\|.*\d) (?=(ms|[KM]B)\b)|(?<=[≤≥]) /gm;

const nameOf = (file: string): string => posix.basename(file, ".md").toLowerCase();
const texts = new Map(Object.entries(sources).map(([path, text]) => [path.replace("../../", ""), text]));

/** The docs come with this package, whichever registry the site is for. */
export const sourceUrl = (file: string): string =>
  `${repositoryUrl(defaultSettings)}/blob/${defaultSettings.branch}/${file}`;

function resolveLink(from: string, target: string): string {
  if (URL.canParse(target)) return target;
  const [path = "", fragment = ""] = target.split(/(?=#)/);
  const file = posix.join(posix.dirname(from), path);
  if (texts.has(file)) return href(sitePaths.doc(nameOf(file))) + fragment;
  return file.startsWith("docs/images/") ? href(file) : sourceUrl(file) + fragment;
}

export const docs: Doc[] = [...texts].map(([file, text]) => {
  const rendered = renderMarkdown(text.replace(COMMENT, "").replace(INSIDE_A_FIGURE, "\u00a0"), {
    resolve: (target) => resolveLink(file, target),
  });
  return { ...rendered, file, name: nameOf(file), title: rendered.headings[0]?.text ?? nameOf(file) };
});

const placed = Object.values(GROUPS).flat();

export const docGroups = Object.entries(GROUPS)
  .map(([heading, names], index, all) => ({
    heading,
    docs: [
      ...names.flatMap((name) => docs.filter((doc) => doc.name === name)),
      ...(index === all.length - 1 ? docs.filter(({ name }) => !placed.includes(name)) : []),
    ],
  }))
  .filter((group) => group.docs.length > 0);
