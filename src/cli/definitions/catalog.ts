import { type Command, Option } from "commander";
import { TRANSPORTS } from "../../launch/blocks.ts";
import { NEEDS } from "../../launch/needs.ts";
import { HEALTH_STATES, RUNTIMES, SORTS, TIERS } from "../../search/filters.ts";
import { defineCommand, indexOption, wholeNumber } from "../define.ts";

export function defineCatalogCommands(program: Command): void {
  defineCommand(program, {
    usage: "search [query...]",
    summary: "find servers and skills by name, purpose or tool",
    examples: ['search "send email"', "search create_issue --health passing --no-credentials"],
    load: () => import("../commands/search.ts"),
  })
    .addOption(indexOption())
    .option("--category <name>", "only this category")
    .option("--tag <name>", "only this tag")
    .addOption(new Option("--kind <kind>", "only servers, or only skills").choices(["server", "skill"]))
    .addOption(new Option("--tier <tier>", "only this tier").choices(TIERS))
    .addOption(new Option("--transport <transport>", "only this transport").choices(TRANSPORTS))
    .addOption(new Option("--runtime <runtime>", "only this runtime").choices(RUNTIMES))
    .addOption(new Option("--health <state>", "only this health state").choices(HEALTH_STATES))
    .addOption(new Option("--needs <need>", "only what needs this from you").choices(NEEDS))
    .option("--no-credentials", "only what needs neither a key nor a sign-in")
    .option("--no-network", "only servers whose permissions declare no host")
    .addOption(new Option("--sort <order>", "the order").choices(SORTS).default("relevance"))
    .option("--limit <count>", "how many to show", wholeNumber(1, 100_000), 20);
}
