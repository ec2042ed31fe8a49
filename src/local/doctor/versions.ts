import coerce from "semver/functions/coerce.js";
import { error, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { type Check, judged, notChecked } from "./check.ts";

export function checkProtocol({ name, manifest }: InstalledServer, spoken: string): Check {
  const recorded = manifest.mcp_protocol_version;
  // Revisions are dates, and a server that has learnt a newer one still speaks to us.
  if (!recorded || spoken >= recorded || !manifest.tools_digest) return judged(spoken);
  return judged(spoken, [
    warning("MCP_PROTOCOL_MISMATCH", {
      what: `${quoted(name)} speaks revision ${spoken}, and ${recorded} was recorded`,
      why: "It may not be the release that the registry checked.",
      fix: commandLine("update", name),
    }),
  ]);
}

export function checkHiveRange({ name, manifest }: InstalledServer, hiveVersion: string | undefined): Check {
  const [min, max, hive] = [manifest.hive?.min_version, manifest.hive?.max_version, hiveVersion].map((one) =>
    coerce(one),
  );
  const range = [min && `${min} or later`, max && `${max} at most`].filter(Boolean).join(", ");
  if (!range) return judged("any version");
  if (!hive) return notChecked(`needs Hive ${range}; name yours with --hive-version`);
  const isTooOld = min && hive.compare(min) < 0;
  if (!isTooOld && !(max && hive.compare(max) > 0)) return judged(`${hive}; needs ${range}`);
  return judged("", [
    error("MCP_VERSION_CONFLICT", {
      what: `${quoted(name)} needs Hive ${range}, and yours is ${hive}`,
      why: "Hive's agents may not work with it. Other clients are not affected.",
      fix: isTooOld
        ? `Upgrade Hive, then run: ${commandLine("doctor", name, "--hive-version", String(min))}`
        : commandLine("update", name),
    }),
  ]);
}
