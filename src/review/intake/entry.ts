import { composeManifest } from "../../catalog/init/compose.ts";
import { withCredentials } from "../../catalog/init/credentials.ts";
import type { Draft } from "../../catalog/init/draft.ts";
import { lockText } from "../../ecosystems/lock.ts";
import { toJsonText } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import type { Manifest, Tool } from "../../formats/types.ts";
import { intakeMaintainer } from "../../manifest/unclaimed.ts";
import { toolSummaries } from "../../probe/record.ts";
import type { topicPicker } from "./topics.ts";
import type { Trial } from "./trial.ts";
import type { Candidate } from "./vet.ts";

export type Started = Extract<Trial, { variables: string[] }>;

/** No person has judged the server, so it counts as harmless only when each tool says that it is. */
function safetyMarks(tools: Tool[]): Pick<Manifest, "security_sensitive" | "untrusted_output"> {
  const all = (hint: string, value: boolean) =>
    tools.length > 0 && tools.every(({ annotations }) => Object(annotations)[hint] === value);
  const staysInside = all("openWorldHint", false);
  return {
    ...(!(staysInside && all("readOnlyHint", true)) && { security_sensitive: true }),
    ...(!staysInside && { untrusted_output: true }),
  };
}

function correctedDraft(draft: Draft, { state, hasOtherTransport, variables }: Started): Draft {
  const other = { http: "sse", sse: "http", stdio: "stdio", unix: "unix" } as const;
  const corrected = withCredentials(draft, { credential: variables });
  return {
    ...corrected,
    transport: hasOtherTransport ? other[draft.transport] : draft.transport,
    ...(state === "auth_required" && corrected.credentials.length === 0 && { auth: "oauth" }),
  };
}

/** The entry's manifest, and its files by their paths from the registry's root. The launch is never the trial's. */
export function composeEntry(
  { draft, origin, manifest: planned }: Candidate,
  trial: Started,
  pickTopics: ReturnType<typeof topicPicker>,
): { manifest: Manifest; files: Record<string, string> } {
  const { contract, lock } = trial;
  const { name, display_name, description } = planned;
  const listed = contract?.tools ?? [];
  const topics = pickTopics({
    name: `${name} ${display_name}`,
    description: [description, ...(draft.keywords ?? []).slice(0, 20)].join(" "),
    tools: listed.map((tool) => tool.name).join(" "),
  });
  const { tools, ...composed } = composeManifest(
    correctedDraft(draft, trial),
    { ...draft.details, ...topics },
    toolSummaries([], listed),
  );
  const manifest = { ...composed, maintainer: intakeMaintainer(origin), origin, ...safetyMarks(listed), tools };
  const files = {
    [layout.manifest(name)]: toJsonText(manifest),
    ...(contract && { [layout.contract(name)]: toJsonText(contract) }),
    ...(contract && lock && { [layout.lock(name)]: lockText(lock) }),
  };
  return { manifest, files };
}
