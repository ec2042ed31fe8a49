import { existsSync, readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";
import matter from "gray-matter";
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/formats/settings.ts";

const read = (path) => matter(`---\n${readFileSync(path, "utf8")}---\n`).data;
const jobs = readdirSync(".github/workflows").flatMap((file) =>
  Object.entries(read(`.github/workflows/${file}`).jobs).map(([id, job]) => ({
    steps: [],
    ...job,
    id: `${file} ${id}`,
  })),
);
const setupSteps = read(".github/actions/setup/action.yml").runs.steps;

test("a job that starts servers has a read-only token, no secret but a package registry's, no stored credentials and no cache", () => {
  const starting = jobs.filter(({ steps }) => steps.some((step) => step.with?.sandbox));
  expect(starting.map(({ id }) => id)).toEqual([
    "bump.yml probe",
    "bump.yml bridge",
    "check.yml check",
    "code.yml test",
    "health.yml probe",
    "intake.yml probe",
    "publish.yml probe",
  ]);
  for (const job of starting) {
    expect(job.permissions).toEqual({ contents: "read" });
    expect(job.steps[0].with["persist-credentials"]).toBe(false);
    // Only our own script gets those, and it keeps them out of the sandbox.
    for (const step of job.steps.filter((one) => JSON.stringify(one).includes("secrets.")))
      expect(step.run).toMatch(/^node --import tsx scripts\/workflows\//);
    expect(JSON.stringify([job, setupSteps])).not.toMatch(
      /secrets\.(?!PACKAGES_)|github\.token|environment|actions\/cache|cache":(?!false)/,
    );
  }
});

test("every action is pinned to a commit, and every script that a step runs exists", () => {
  const steps = [...jobs.flatMap(({ steps }) => steps), ...setupSteps];
  expect(steps.flatMap(({ uses }) => uses ?? []).filter((uses) => !/^\.\/|@[0-9a-f]{40}$/.test(uses))).toEqual([]);
  const scripts = new Set(steps.flatMap(({ run }) => run?.match(/scripts\/\S+/) ?? []));
  expect([...scripts].filter(existsSync)).toHaveLength(readdirSync("scripts/workflows").length);
});

test("the lean install leaves out only packages that exist, and that no job imports", async () => {
  const { devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const leftOut = /pkg delete devDependencies\.\{(.+)\}/.exec(setupSteps.at(-1).run)[1].split(",");
  expect(leftOut.filter((name) => !devDependencies[name])).toEqual([]);

  const entryPoints = ["scripts/compile.ts", "scripts/workflows/*.ts"];
  const options = { bundle: true, packages: "external", format: "esm", platform: "node", outdir: "unused" };
  const { metafile } = await build({ ...options, entryPoints, write: false, metafile: true });
  const imported = Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => `${path}/`));
  expect(imported).toContain("@octokit/rest/");
  expect(leftOut.filter((name) => imported.some((path) => path.startsWith(`${name}/`)))).toEqual([]);
});

test("one team of the registry's organisation owns every file, with no later rule that takes one away", () => {
  const rules = readFileSync(".github/CODEOWNERS", "utf8").match(/^[^#\n].*/gm);
  const organisation = defaultSettings.repository.split("/")[0];
  expect(rules).toEqual([expect.stringMatching(`^\\* @${organisation}/[\\w-]+$`)]);
});

test.each(["broken-server", "new-tag", "promotion"])(
  "the issue form %s asks for something, under a label that the maintainers are told to make",
  (name) => {
    const form = read(`.github/ISSUE_TEMPLATE/${name}.yml`);
    expect(form).toMatchObject({ name: expect.any(String), description: expect.any(String) });
    const fields = form.body.filter(({ type }) => type !== "markdown");
    expect(new Set(fields.map(({ id }) => id)).size).toBe(fields.length);
    expect(fields.filter(({ attributes }) => !attributes.label)).toEqual([]);
    expect(fields[0].validations).toEqual({ required: true });
    // GitHub silently drops a label that the repository does not have.
    expect(form.labels).toHaveLength(1);
    expect(readFileSync("docs/maintaining.md", "utf8")).toContain(`\`${form.labels[0]}\``);
  },
);
