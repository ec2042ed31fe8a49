import { readFile } from "node:fs/promises";

export async function convert({ value, from, to }) {
  // A script starts in its skill's folder.
  const metres = JSON.parse(await readFile("assets/metres.json", "utf8"));
  return { value: Number(((value * metres[from]) / metres[to]).toPrecision(12)) };
}
