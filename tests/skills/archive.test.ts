import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readArchive } from "../../src/skills/archive.ts";
import { placeSkill } from "../../src/skills/place.ts";
import { tempFolder } from "../support/folders.ts";
import { echoFiles, under, zipOf } from "./support.ts";

const files = echoFiles("demo", "new ");
const install = async (zip, into) => placeSkill(await readArchive(zip), into, { overwrite: true, overwriteHint: "" });
const treeOf = (folder) => readdirSync(folder, { recursive: true }).sort();

/** Changes each entry's record in the archive's directory. */
function patched(zip, change) {
  for (let at = zip.indexOf("PK\x01\x02"); at >= 0; at = zip.indexOf("PK\x01\x02", at + 1)) change(zip.subarray(at));
  return zip;
}

describe("a ZIP", () => {
  const all = { ...files, "references/é.md": "Notes" };
  const finder = {
    "My Skill/": "",
    ...under("My Skill/", { ...all, ".DS_Store": "x", "Icon\r": "" }),
    "__MACOSX/My Skill/._SKILL.md": "x",
  };
  const windows = Object.entries(under("demo/", { ...all, "Thumbs.db": "x" })).map(([path, text]) => [
    path.replaceAll("/", "\\"),
    text,
  ]);

  it.each([
    ["of the files alone", zipOf(all)],
    ["with ./ before each path", zipOf(under("./", all))],
    [
      "from Finder, which does not mark its names as UTF-8",
      patched(zipOf(finder), (record) => record.writeUInt16LE(0, 8)),
    ],
    ["from Windows", zipOf(Object.fromEntries(windows))],
  ])("%s installs", async (_, zip) => {
    const into = tempFolder();
    await install(zip, into);
    expect(readdirSync(into)).toEqual(["demo"]);
    expect(treeOf(join(into, "demo"))).toEqual([
      "SKILL.md",
      "references",
      "references/é.md",
      "scripts",
      "scripts/main.cjs",
    ]);
  });

  const withMore = (more) => () => zipOf({ ...files, ...more });
  const large = withMore({ large: new Uint8Array(33 * 1024 * 1024) });
  const understate = (record) => record.readUInt32LE(24) > 1e6 && record.writeUInt32LE(10, 24);

  it.each([
    ["a path above its folder", withMore({ "../out.txt": "x" }), "SKILL_UNSAFE_FILE"],
    ["the same with backslashes", withMore({ "a\\..\\..\\out.txt": "x" }), "SKILL_UNSAFE_FILE"],
    ["an absolute path", withMore({ [join(tempFolder(), "out.txt")]: "x" }), "SKILL_UNSAFE_FILE"],
    ["a drive", withMore({ "C:\\out.txt": "x" }), "SKILL_UNSAFE_FILE"],
    ["a link", withMore({ link: [Buffer.from("SKILL.md"), { os: 3, attrs: 0o120777 * 65_536 }] }), "SKILL_UNSAFE_FILE"],
    ["one path twice", withMore({ "scripts\\main.cjs": "x" }), "SKILL_UNSAFE_FILE"],
    ["a file where a folder is", withMore({ "SKILL.md/inside": "x" }), "SKILL_UNSAFE_FILE"],
    [
      "too many files",
      withMore(Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`f${n}`, ""]))),
      "LIMIT_EXCEEDED",
    ],
    ["too many bytes", large, "LIMIT_EXCEEDED"],
    ["more bytes than it declares", () => patched(large(), understate), "SKILL_BAD_ARCHIVE"],
    ["a wrong checksum", () => patched(zipOf(files), (record) => record.writeUInt32LE(1, 16)), "SKILL_BAD_ARCHIVE"],
    ["no end", () => zipOf(files).subarray(0, 200), "SKILL_BAD_ARCHIVE"],
    ["no skill", () => zipOf({ "README.md": "x" }), "SKILL_BAD_ARCHIVE"],
    ["two skills", () => zipOf({ ...under("a/", files), ...under("b/", files) }), "SKILL_BAD_ARCHIVE"],
    ["a skill without its script", () => zipOf({ "SKILL.md": files["SKILL.md"] }), "SKILL_ENTRYPOINT"],
  ])("with %s is refused, and the old skill stays", async (_, zip, code) => {
    const home = tempFolder(under("skills/demo/", echoFiles("demo", "old ")));
    const before = treeOf(home);
    await expect(install(zip(), join(home, "skills"))).rejects.toMatchObject({ findings: [{ code }] });
    expect(treeOf(home)).toEqual(before);
    expect(readFileSync(join(home, "skills/demo/scripts/main.cjs"), "utf8")).toContain("old ");
  });

  it("with a password is refused as that", async () => {
    await expect(readArchive(patched(zipOf(files), (record) => record.writeUInt16LE(1, 8)))).rejects.toThrow(
      "The archive has a password",
    );
  });

  it("replaces the skill of its name in whatever folder that is, and nothing else", async () => {
    const into = tempFolder(under("renamed/", { ...echoFiles("demo"), "stale.txt": "x" }));
    expect(await install(zipOf(files), into)).toMatchObject({ replaced: true });
    expect(treeOf(into)).toEqual(["renamed", "renamed/SKILL.md", "renamed/scripts", "renamed/scripts/main.cjs"]);
    for (const other of [echoFiles("other"), { "notes.txt": "mine" }])
      await expect(install(zipOf(files), tempFolder(under("demo/", other)))).rejects.toThrow("holds something else");
  });
});
