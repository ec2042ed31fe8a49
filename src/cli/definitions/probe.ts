import { type Command, InvalidArgumentError, Option } from "commander";
import { defineCommand, repeated, rootOption, wholeNumber } from "../define.ts";

function shard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^\d+\/\d+$/.test(text) ? text.split("/").map(Number) : [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError("Give it as I/N with I from 1 to N, such as 2/4.");
}

export function defineProbeCommands(program: Command, registry: Command): void {
  defineCommand(program, {
    usage: "test <path>",
    summary: "start an entry's server, check its tools against the record, and run its examples",
    examples: [
      "test registry/servers/memory",
      "test registry/servers/memory --update --write",
      "test mcp --fail-on breaking --package weather-2.0.0.tgz",
    ],
    load: () => import("../commands/test.ts"),
  })
    .option("--write", "record contract.json and lock.json, and keep the manifest's tools in step")
    .option("--update", "take the newest release and dependencies that the manifest allows, not the recorded ones")
    .addOption(
      new Option("--fail-on <changes>", "name each change and the version that it needs, and fail only on these")
        .choices(["breaking", "change", "never"])
        .conflicts("write"),
    )
    .addOption(
      new Option("--package <file>", "start this unpublished npm tarball or wheel").conflicts(["write", "update"]),
    )
    .option("--timeout <seconds>", "how long the server may take to list its tools (default: 30)", wholeNumber(1, 3600))
    .option("--env <NAME[=value]>", "a real value, which is never recorded; NAME alone takes yours", repeated)
    .option(
      "--sandbox",
      "install and run it in bubblewrap, as the registry does (default: if it has examples or permissions)",
    )
    .option("--no-sandbox", "run it outside the sandbox, and call no tool")
    .option("--allow-network", "in the sandbox, honour probe.network");

  defineCommand(registry, {
    usage: "health [names...]",
    summary: "probe every entry, or those named, in the sandbox",
    examples: ["registry health memory", "registry health --shard 1/4 --write"],
    load: () => import("../commands/registry-health.ts"),
  })
    .addOption(rootOption())
    .option("--shard <I/N>", "probe only the I-th of N equal parts", shard)
    .option("--write", "keep the history, and record a contract or a lock where there is none")
    .option("--check-dates", "also resolve each recorded date, and warn when it no longer gives the lock")
    .option("--allow-network", "reach remote entries, and honour probe.network");
}
