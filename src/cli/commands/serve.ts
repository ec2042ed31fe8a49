import { usageError } from "../../findings/finding.ts";
import { runHub, type ServeOptions } from "../../hub/run.ts";

export async function run(options: ServeOptions): Promise<undefined> {
  if (options.discover && options.http !== undefined) {
    throw usageError("--discover is for one client over stdio", "Leave out --http or --discover.");
  }
  if (options.index !== undefined && !options.catalog)
    throw usageError("Only --catalog reads an index", "Add --catalog.");
  await runHub(options);
  // A server that is still starting would keep this process alive.
  process.exit(0);
}
