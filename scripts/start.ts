import type { AddressInfo } from "node:net";
import { siteAddress } from "../src/catalog/site/build.ts";
import { serveSite } from "../src/catalog/site/serve.ts";
import { run } from "../src/cli/commands/registry-build.ts";
import { printFailure, progress } from "../src/cli/outcome.ts";
import { usageError } from "../src/findings/finding.ts";
import { quoted } from "../src/findings/text.ts";
import { buildOptions } from "./build-options.ts";

function wantedPort(text = process.env.PORT || "4321"): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw usageError(`PORT is ${quoted(text)}, which is not a port`, "Give a whole number from 0 to 65535.");
}

try {
  const wanted = wantedPort();
  const base = buildOptions.siteUrl ? siteAddress(buildOptions.siteUrl).pathname : "/";
  // The port is taken first, since the feed and the badges name the address. Requests wait for the build.
  let open = () => {};
  const built = new Promise<void>((resolve) => {
    open = resolve;
  });
  const server = await serveSite(buildOptions.out, { base, port: wanted, built });
  const { port } = server.address() as AddressInfo;
  const address = `http://localhost:${port}${base}`;
  if (wanted !== 0 && port !== wanted) progress(`Port ${wanted} is taken, so another is used.`);

  progress("Validating the registry and building its site…");
  await run({ ...buildOptions, siteUrl: buildOptions.siteUrl ?? address });
  open();
  console.log(`The catalog is at ${address}\nPress Ctrl+C to stop.`);
} catch (cause) {
  printFailure(cause, {});
  process.exit();
}
