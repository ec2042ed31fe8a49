import type { FoundServer } from "../../clients/read.ts";
import { recognizerFor } from "../../clients/recognize.ts";
import { packageIdentity } from "../../ecosystems/package-spec.ts";
import { error, type Finding, warning } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import { serversOwnRules } from "../../selection/rules.ts";
import { hubSelection, hubServers } from "./check.ts";

/**
 * The tools that a client's entries switch off, and that the hub would give it all the same. Under another name it may be
 * another instance, such as a test database, so that is only a warning.
 */
export function bypassedRuleFindings(configured: FoundServer[], project: string | undefined): Finding[] {
  const ruled = configured.filter(({ allow, deny }) => allow || deny);
  if (ruled.length === 0) return [];
  const packages = new Map(hubServers(project).map(({ name, manifest }) => [name, manifest.package]));
  const { selected } = hubSelection(project);
  return ruled.flatMap(({ manifest, allow, deny }) => {
    const spec = recognizerFor([])(manifest).package;
    return selected.flatMap(({ server, tools }) => {
      const runs = packages.get(server.name);
      const isNamesake = server.name === manifest.name;
      if (!isNamesake && !(spec && runs && packageIdentity(spec) === packageIdentity(runs))) return [];
      const off = tools
        .filter(({ tool, name }) => serversOwnRules({ ...server, rules: { allow, deny } }, tool, name))
        .map(({ tool }) => tool.name);
      if (off.length === 0) return [];
      return (isNamesake ? error : warning)("CONNECT_RULES_BYPASSED", {
        what: `The config switches off ${listed(off)} of ${quoted(manifest.name)}, but the hub's ${quoted(server.name)} has no such rule`,
        why: "The client would get that through the hub.",
        fix: commandLine("config", server.name, ...off.flatMap((name) => ["--deny", name])),
      });
    });
  });
}
