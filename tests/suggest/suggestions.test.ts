import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { readProject } from "../../src/local/suggest/project.ts";
import { suggestServers } from "../../src/local/suggest/suggestions.ts";
import { entryOf } from "../clients/support.ts";
import { codesOf } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const TRIGGERS = [
  ...["never", "brownfield", "beadsEnabled", "stack.hasFrontend", "stack.hasBackend", "stack.hasDatabase"],
  ...["next-js", "postgres", "django", "redis", "spring", "stripe"].map((id) => `stack.has(${id})`),
  ...["typescript", "python", "ruby", "go", "java"].map((id) => `stack.language(${id})`),
  ...["detect.githubRemote", "detect.gitlabRemote"],
];

const suggest = (folder, entries, situation = {}) =>
  suggestServers(entries, { project: readProject(folder).project, platform: "linux", ...situation });

/** The triggers that hold for a folder, in a short spelling. */
function holding(folder) {
  const entries = TRIGGERS.map((trigger, index) =>
    entryOf(`s${String(index).padStart(2, "0")}`, { triggers: [trigger] }),
  );
  return suggest(folder, entries)
    .suggestions.map(({ trigger }) => trigger.replace(/^stack\.(has\(|language\()?|\)$/g, ""))
    .join(" ");
}

describe("reading a project", () => {
  it.each([
    ["an empty folder", { "README.md": "react" }, ""],
    [
      "Node",
      { "package.json": { dependencies: { next: "15", stripe: "1" }, devDependencies: { pg: "8" } }, "src/a.tsx": "" },
      "brownfield hasFrontend hasDatabase next-js postgres stripe typescript",
    ],
    [
      "a workspace",
      { "package.json": {}, "apps/api/package.json": '\ufeff{"dependencies":{"express":"5"}}' },
      "hasBackend",
    ],
    [
      "names that only look alike",
      { "package.json": { dependencies: { "react-is": "1", nextra: "1", "pg-types": "1" } } },
      "",
    ],
    [
      "others' code",
      { "node_modules/x/package.json": { dependencies: { react: "1" } }, ".venv/a.py": "", "dist/a.js": "" },
      "",
    ],
    [
      "requirements.txt",
      { "requirements.txt": "# redis\r\nDjango>=5 ; python_version>'3'\r\n-r more.txt\r\npsycopg2_binary\r\n" },
      "hasBackend hasDatabase postgres django python",
    ],
    [
      "pyproject.toml",
      { "pyproject.toml": '[project]\ndependencies = ["fastapi[all]>=1"]\n[dependency-groups]\ndev = ["redis"]' },
      "hasBackend hasDatabase redis python",
    ],
    ["Poetry", { "pyproject.toml": '[tool.poetry.group.web.dependencies]\nDjango = "^5"' }, "hasBackend django python"],
    ["a Pipfile", { Pipfile: '[packages]\nflask = "*"' }, "hasBackend python"],
    [
      "setup.py",
      { "setup.py": 'setup(name="redis", install_requires=["uvicorn[standard]",\n"flask>=2"])' },
      "brownfield hasBackend python",
    ],
    ["Ruby", { Gemfile: "gem 'rails', '~> 8'\n# gem 'redis'\n  gem \"pg\"" }, "hasBackend hasDatabase postgres ruby"],
    [
      "Go",
      {
        "go.mod":
          "module x\r\nrequire github.com/gin-gonic/gin v1.9.0\r\nrequire (\r\n\tgithub.com/jackc/pgx/v5 v5.1.0\r\n\tgithub.com/redis/go-redis/v9 v9.0.0 // indirect\r\n)\r\n",
      },
      "hasBackend hasDatabase postgres go",
    ],
    [
      "Maven",
      {
        "pom.xml":
          "<parent><groupId>org.springframework.boot</groupId></parent><!-- <dependency><artifactId>jedis</artifactId></dependency> -->",
      },
      "hasBackend spring java",
    ],
    [
      "Gradle",
      {
        "build.gradle.kts": 'runtimeOnly("org.postgresql:postgresql:42.7")\n// implementation("redis.clients:jedis:5")',
      },
      "hasDatabase postgres java",
    ],
    ["Beads", { ".beads/issues.jsonl": "" }, "beadsEnabled"],
  ])("%s", (_, files, expected) => {
    expect(holding(tempFolder(files))).toBe(expected);
  });

  it.each([
    ["git@github.com:a/b.git", "detect.githubRemote"],
    ["ssh://git@ssh.github.com:443/a/b", "detect.githubRemote"],
    ["https://user:token@GitLab.com/a/b", "detect.gitlabRemote"],
    ["https://github.com.example.org/github.com/b", ""],
    ["https://notgithub.com/a/b", ""],
  ])("with the remote %s, from a folder inside it", async (url, expected) => {
    const cwd = tempFolder({ "docs/a.md": "" });
    await execa("git", ["init"], { cwd });
    await execa("git", ["remote", "add", "upstream", url], { cwd });
    expect(holding(`${cwd}/docs`)).toBe(expected);
  });

  it("warns of a file that does not parse, and reads the others", () => {
    const folder = tempFolder({ "package.json": "{", Gemfile: 'gem "sinatra"' });
    expect(codesOf(readProject(folder).findings)).toEqual(["SUGGEST_UNREADABLE_FILE"]);
    expect(holding(folder)).toBe("hasBackend ruby");
  });
});

describe("what is offered", () => {
  const names = ({ suggestions }) => suggestions.map(({ name }) => name);

  it("gives the most telling reason, and puts the servers for any project last", () => {
    const entries = [
      entryOf("a", { triggers: ["always"] }),
      entryOf("b", { triggers: ["always", "stack.hasFrontend"], suggested_for: ["builder"] }),
    ];
    expect(
      suggest(tempFolder({ "web/package.json": { dependencies: { vue: "3" } } }), entries).suggestions,
    ).toMatchObject([
      { name: "b", reason: "web/package.json depends on vue", roles: ["builder"] },
      { name: "a", reason: "it helps in any project", roles: [] },
    ]);
  });

  it("never offers a sensitive, deprecated or withdrawn server, or one for another system", () => {
    const barred = [
      { security_sensitive: true },
      { deprecated: true },
      { withdrawn: "No." },
      { supported_os: ["macos"] },
      { triggers: [] },
    ];
    const entries = [...barred, {}].map((fields, index) => entryOf(`s${index}`, { triggers: ["always"], ...fields }));
    expect(names(suggest(tempFolder(), entries))).toEqual(["s5"]);
  });

  it("knows this machine and the conformance level", () => {
    const entries = ["os.darwin", "os.linux", "os.win32", "conformance.strict", "conformance.lax"].map((trigger) =>
      entryOf(trigger, { triggers: [trigger] }),
    );
    expect(names(suggest(tempFolder(), entries, { platform: "win32", conformance: "strict" }))).toEqual([
      "conformance.strict",
      "os.win32",
    ]);
  });

  it("takes an unknown trigger for false, with a warning", () => {
    const result = suggest(tempFolder(), [
      entryOf("a", { triggers: ["!never"] }),
      entryOf("b", { triggers: ["moon.full", "always"] }),
    ]);
    expect(names(result)).toEqual(["b"]);
    expect(codesOf(result.findings)).toEqual(["SUGGEST_UNKNOWN_TRIGGER", "SUGGEST_UNKNOWN_TRIGGER"]);
  });
});
