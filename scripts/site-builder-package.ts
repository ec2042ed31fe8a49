import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { toJsonText } from "../src/formats/json-value.ts";

const FOLDER = "lib/site-builder";
const IMPORTED_PACKAGE = /(?:from |import\(|import )"((?:@[\w.-]+\/)?[\w.-]+)/g;

/**
 * Writes the package.json and the lock with which an installed command fetches what only `registry build` needs:
 * Astro, and the libraries that the site's sources import. See src/catalog/site/builder.ts.
 */
export function writeSiteBuilderPackage(): void {
  const sources = ["site", "src"].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((file) => /\.(ts|astro)$/.test(file))
      .map((file) => readFileSync(`${folder}/${file}`, "utf8")),
  );
  const imported = sources.flatMap((text) => [...text.matchAll(IMPORTED_PACKAGE)].map(([, name]) => name));
  const needed = new Set(["astro", ...imported]);
  const { name, version, type, overrides, devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const libraries = Object.fromEntries(Object.entries(devDependencies).filter(([library]) => needed.has(library)));
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(`${FOLDER}/package.json`, toJsonText({ name, version, type, overrides, devDependencies: libraries }));
  copyFileSync("package-lock.json", `${FOLDER}/package-lock.json`);
}
