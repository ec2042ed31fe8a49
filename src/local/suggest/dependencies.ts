import { parse as parseToml } from "smol-toml";
import { isObject, valueAt } from "../../formats/json-value.ts";

/** A kind of file that names a project's dependencies. */
interface DependencyFile {
  name: RegExp;
  language: string;
  read: (text: string) => string[];
}

const keysOf = (table: unknown): string[] => (isObject(table) ? Object.keys(table) : []);
const valuesOf = (table: unknown): unknown[] => (isObject(table) ? Object.values(table) : []);
const at = (value: unknown, ...path: string[]): unknown => valueAt(value, path);
const captures = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([, found = ""]) => found);

function packageJson(text: string): string[] {
  const manifest: unknown = JSON.parse(text);
  return ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"].flatMap((field) =>
    keysOf(at(manifest, field)),
  );
}

/** `Flask_SQLAlchemy[asyncio]>=3` is `flask-sqlalchemy`. Options, comments and paths give nothing. */
const pythonNames = (requirements: unknown[]): string[] =>
  requirements.flatMap((requirement) => {
    const name =
      typeof requirement === "string" && /^\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[[<>=!~;@(#\\])/.exec(requirement)?.[1];
    return name ? name.replace(/[_.]+/g, "-") : [];
  });

function pyproject(text: string): string[] {
  const file = parseToml(text);
  const poetry = at(file, "tool", "poetry");
  const poetryTables = [poetry, ...valuesOf(at(poetry, "group"))].map((group) => at(group, "dependencies"));
  const lists = [
    at(file, "project", "dependencies"),
    ...valuesOf(at(file, "project", "optional-dependencies")),
    ...valuesOf(at(file, "dependency-groups")),
    ...[...poetryTables, at(poetry, "dev-dependencies")].map(keysOf),
  ];
  return pythonNames(lists.flat());
}

function pipfile(text: string): string[] {
  const file = parseToml(text);
  return pythonNames([...keysOf(file.packages), ...keysOf(file["dev-packages"])]);
}

function setupPy(text: string): string[] {
  const [list = ""] = captures(
    text.replace(/^[ \t]*#.*/gm, ""),
    /install_requires\s*=\s*\[((?:"[^"]*"|'[^']*'|[^\]"'])*)/g,
  );
  return pythonNames(captures(list, /["']([^"'\n]+)["']/g));
}

/** A module that is marked `// indirect` is only a dependency's dependency. */
const goMod = (text: string): string[] =>
  captures(text, /^[ \t]*(?:require[ \t]+)?([\w.~/-]+)[ \t]+v\d\S*[ \t]*(?:\/\/(?![ \t]*indirect).*)?$/gm).map((path) =>
    path.replace(/\/v\d+$/, ""),
  );

const pom = (text: string): string[] =>
  captures(
    text.replace(/<!--.*?(?:-->|$)|<exclusions>.*?(?:<\/exclusions>|$)/gs, ""),
    /<(?:dependency|parent)>(.*?)(?:<\/(?:dependency|parent)>|$)/gs,
  ).flatMap((block) => captures(block, /<(?:groupId|artifactId)>\s*([^<\s]+)/g));

/** A Maven coordinate gives its group and its artifact. */
const gradle = (text: string): string[] =>
  captures(
    text.replace(/^[ \t]*(?:\/\/|#).*|^[ \t]*\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))/gm, ""),
    /["']([\w.-]+:[\w.-]+)[:"']/g,
  ).flatMap((pair) => pair.split(":"));

const DEPENDENCY_FILES: DependencyFile[] = [
  { name: /^package\.json$/, language: "javascript", read: packageJson },
  { name: /^pyproject\.toml$/, language: "python", read: pyproject },
  { name: /^requirements.*\.(txt|in)$/, language: "python", read: (text) => pythonNames(text.split(/\r?\n/)) },
  { name: /^Pipfile$/, language: "python", read: pipfile },
  { name: /^setup\.py$/, language: "python", read: setupPy },
  { name: /^Gemfile$/, language: "ruby", read: (text) => captures(text, /^[ \t]*gem[ (]\s*["']([\w.-]+)/gm) },
  { name: /^go\.mod$/, language: "go", read: goMod },
  { name: /^pom\.xml$/, language: "java", read: pom },
  { name: /^build\.gradle(\.kts)?$|^libs\.versions\.toml$/, language: "java", read: gradle },
  { name: /^mix\.exs$/, language: "elixir", read: (text) => captures(text, /^[^#\n]*?\{:(\w+),/gm) },
];

export const dependencyFileOf = (name: string): DependencyFile | undefined =>
  DEPENDENCY_FILES.find((kind) => kind.name.test(name));
