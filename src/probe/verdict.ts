import { diffNames } from "../contract/diff.ts";
import { diffListings, isDrift } from "../contract/diff-listing.ts";
import type { Installed } from "../ecosystems/installed.ts";
import type { Code } from "../findings/codes.ts";
import { error, type Finding, serverOutput, warning } from "../findings/finding.ts";
import { counted, truncate } from "../findings/text.ts";
import type { Contract, Health, HealthState, Manifest, ToolChange } from "../formats/types.ts";
import { notRun } from "../mcp/not-run.ts";
import { isSandboxed, type ProbeOptions } from "./probe-options.ts";

/** Any other error is the entry's own, and makes it `failing`. */
const STATES: Partial<Record<Code, HealthState>> = {
  PROBE_DRIFT: "drifted",
  PROBE_AUTH_REQUIRED: "auth_required",
  PROBE_NEEDS_NETWORK: "unchecked",
  PROBE_NOT_RUN: "unchecked",
  INSTALL_TOOL_MISSING: "unchecked",
  INSTALL_UNAVAILABLE: "unchecked",
};

const SHOWN_CHANGES = 50;

export function healthFrom({ code, what, detail }: Finding): Health {
  const state = STATES[code] ?? "failing";
  return {
    state,
    code,
    reason: truncate(what, 4000),
    ...(state === "failing" && detail && { stderr: detail.slice(-8000) }),
  };
}

const MAY_BE_REFUSAL: Code[] = ["PROBE_EXITED", "PROBE_PROTOCOL", "PROBE_LIST_FAILED", "PROBE_HTTP_STATUS"];
const CRASH =
  /MODULE_NOT_FOUND|Cannot find (module|package)|ModuleNotFoundError|ImportError|SyntaxError|HTTP (404|5\d\d)/;

function looksLikeCrash(finding: Finding): boolean {
  const { http_status = 0 } = finding;
  return http_status === 404 || http_status >= 500 || CRASH.test(serverOutput(finding));
}

/** Decides whose fault a failure is: the entry's, this machine's, or the fake credential's. */
export function classifyFailure(
  failure: Finding,
  { manifest, contract }: { manifest: Manifest; contract?: Contract },
  installed: Installed | undefined,
  options: ProbeOptions,
): Finding {
  const { code, what, detail } = failure;
  const addKey = "To see its tools, run `hive-mcp test` with a real credential: --env NAME=value.";
  if (code === "PROBE_AUTH_REQUIRED") return warning(code, { what, why: failure.why, fix: addKey });

  const hasRealKey = Object.keys(options.env ?? {}).length > 0;
  if (manifest.probe?.needs_real_key && !hasRealKey && MAY_BE_REFUSAL.includes(code) && !looksLikeCrash(failure)) {
    const why = "Its manifest says that it needs a real one.";
    return warning("PROBE_AUTH_REQUIRED", {
      what: "The server refused the fake credential",
      why,
      detail: detail ?? what,
      fix: addKey,
    });
  }
  if (code === "PROBE_EXITED" && installed?.needsNode)
    return notRun(
      `${what}: it needs Node ${installed.needsNode}, and this is ${process.version}`,
      "Use that Node.",
      detail,
    );

  const lacksPrerequisites = code === "PROBE_EXITED" && !options.own && manifest.prerequisites?.length;
  // A package that has a record has started without them, and one that cannot load is broken whatever it needs.
  const isExcused = installed
    ? lacksPrerequisites && !contract && !looksLikeCrash(failure)
    : lacksPrerequisites || code === "PROBE_COMMAND_NOT_FOUND";
  if (isSandboxed(options) && isExcused)
    return notRun(
      `The sandbox lacks the entry's prerequisites. ${what}`,
      "Run `hive-mcp test` where they are met.",
      detail,
    );
  return failure;
}

/** Against the record, or with none, against the names in the manifest. */
export function changesFrom(manifest: Manifest, recorded: Contract | undefined, seen: Contract): ToolChange[] {
  // A contract from before variants were recorded says nothing about them.
  const comparable = { ...seen, variants: recorded?.variants && seen.variants };
  return (recorded ? diffListings(recorded, comparable) : diffNames(manifest, seen)).changes.filter(isDrift);
}

export function driftFinding(changes: ToolChange[], isRecorded: boolean): Finding {
  const lines = changes.map(({ tool, text, before, after }) =>
    [tool ? `${tool}: ${text}` : text, before && `  - ${before}`, after && `  + ${after}`].filter(Boolean).join("\n"),
  );
  const more = lines.length > SHOWN_CHANGES ? [`and ${lines.length - SHOWN_CHANGES} more`] : [];
  const tools = [...new Set(changes.map(({ tool, name }) => tool || name || "its instructions"))];
  return error("PROBE_DRIFT", {
    what: `The server differs from its ${isRecorded ? "contract" : "manifest"} by ${counted(changes.length, "change")}, in ${truncate(tools.join(", "), 200)}`,
    why: "What users run must be what was recorded.",
    detail: [...lines.slice(0, SHOWN_CHANGES), ...more].join("\n"),
    fix: "If the change is intended, record it with `hive-mcp test --write`.",
  });
}
