import { writeTextFile } from "../src/formats/files.node.ts";
import { referencePages } from "./reference/pages.ts";

for (const [path, text] of Object.entries(referencePages())) writeTextFile(path, text);
