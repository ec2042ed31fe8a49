import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import MarkdownIt from "markdown-it";
import { split } from "shlex";
import { describe, expect, test } from "vitest";
import { referencePages } from "../../scripts/reference/pages.ts";
import { program } from "../../src/cli/program.ts";
import { checkManifestText } from "../../src/manifest/check.ts";
import { projectFiles } from "../support/project.ts";
import { manifestOf } from "../support/registry.ts";

const read = (path) => readFileSync(path, "utf8");
const pages = projectFiles().filter((path) => path.endsWith(".md") && !path.startsWith("tests/"));

const tokensOf = (path) =>
  new MarkdownIt().parse(read(path), {}).flatMap((token) => [token, ...(token.children ?? [])]);

const anchorsOf = (path) =>
  tokensOf(path).flatMap((token, index, all) =>
    token.type === "heading_open"
      ? all[index + 1].content
          .toLowerCase()
          .replace(/[^\w\- ]/g, "")
          .replaceAll(" ", "-")
      : [],
  );

/** What is wrong with a command line, by the command's own definition. */
function misuseOf(line) {
  const words = split(line.replace(/ (#|\||&&|[<>] ).*/, "")).slice(1);
  let command = program;
  while (command.commands.length > 0 && /^[a-z]/.test(words[0] ?? "")) {
    const name = words.shift();
    command = command.commands.find((child) => child.name() === name);
    if (!command) return `no command "${name}"`;
  }
  const own = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  const known = ["--help", "--version", ...command.options.map(({ long }) => long)];
  return own.find((word) => /^--[a-z]/.test(word) && !known.includes(word.split("=")[0]));
}

describe.each(pages)("%s", (page) => {
  test("links only to files and headings that exist", () => {
    const links = tokensOf(page).flatMap((token) => token.attrGet?.("href") ?? token.attrGet?.("src") ?? []);
    const broken = links.filter((link) => {
      if (/^[a-z]+:/.test(link)) return false;
      const [path, anchor] = decodeURI(link).split("#");
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  test("shows only commands and options that exist, and never fetches this package by name", () => {
    const lines = tokensOf(page).flatMap(({ type, content, info }) => {
      if (type === "code_inline") return content;
      return type === "fence" && /^(sh|bash|console)/.test(info) ? content.replaceAll("\\\n", " ").split("\n") : [];
    });
    const commands = lines.map((line) => line.replace(/^\$ /, "")).filter((line) => line.startsWith("hive-mcp "));
    expect(commands.filter(misuseOf)).toEqual([]);
    expect(read(page)).not.toMatch(/npx (-y )?hive-mcp/);
  });
});

test("the README's table lists every page of the manual", () => {
  const unlisted = pages.filter((page) => page.startsWith("docs/") && !read("README.md").includes(`(${page})`));
  expect(unlisted).toEqual([]);
});

test.each(Object.entries(referencePages()))("%s is what `npm run docs` writes", (path, text) => {
  expect(read(path)).toBe(text);
});

test("every recipe in the cookbook makes a valid manifest", () => {
  const recipes = tokensOf("docs/manifest.md").filter(({ type, info }) => type === "fence" && info === "json");
  expect(recipes.length).toBeGreaterThan(5);
  for (const { content } of recipes) {
    const text = JSON.stringify(manifestOf("notes", JSON.parse(content)));
    const { findings } = checkManifestText(text, "manifest.json", { now: new Date() });
    expect(findings.filter(({ severity }) => severity === "error")).toEqual([]);
  }
});
