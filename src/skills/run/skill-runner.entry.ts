// Reads one call from stdin, and answers on descriptor 4, so that the script may print what it likes.

import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { markedDigits, reparseExactly, withoutMarks } from "../../formats/exact-numbers.ts";

type Exports = Record<string, unknown> & { default?: Record<string, unknown> };

async function load(file: string): Promise<Exports> {
  try {
    // This takes an ES module too, without the time that starting the ES loader takes.
    return require(file);
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException)?.code !== "ERR_REQUIRE_ASYNC_MODULE") throw cause;
    // The bundler would turn a plain `import()` into `require`.
    return new Function("url", "return import(url)")(pathToFileURL(file).href);
  }
}

/** A float such as 1e20 is written in digits too, and stays a number, since it loses nothing by that. */
function longInteger(digits: string): number | bigint {
  const [number, exact] = [Number(digits), BigInt(digits)];
  return String(number) === digits && BigInt(number) === exact ? number : exact;
}

async function answer(): Promise<string> {
  const call = readFileSync(0, "utf8");
  const { file, name, inputs, numbers } = reparseExactly(call, longInteger) ?? JSON.parse(call);
  // Arithmetic with a `number` must work at any size.
  for (const key of numbers) if (typeof inputs[key] === "bigint") inputs[key] = Number(inputs[key]);
  try {
    const exported = await load(file);
    const run = exported[name] ?? exported.default?.[name] ?? exported.default ?? exported;
    if (typeof run !== "function") return JSON.stringify({ error: `The script exports no function "${name}"` });
    const output = (await run(inputs)) ?? null;
    return withoutMarks(
      JSON.stringify({ output }, (_key, value) => (typeof value === "bigint" ? markedDigits(value) : value)),
    );
  } catch (cause) {
    return JSON.stringify({ error: String(cause), trace: (cause as Error | undefined)?.stack });
  }
}

void answer().then((text) => {
  writeFileSync(4, `${text}\n`);
  process.exit(0);
});
