import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { FindingError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { LIMITS, tooLarge } from "../../formats/limits.ts";
import { isFileInside } from "../../skills/load.ts";
import { SKILL_FILE } from "../../skills/skill.ts";
import type { Call } from "../call.ts";
import { jsonResult } from "../own-tools.ts";
import { type Params, type Result, RPC, RpcError } from "../protocol/messages.ts";
import type { SourceMethod } from "../source.ts";
import type { Calls } from "./calls.ts";
import { mimeTypeOf, uriOf } from "./offer.ts";
import type { Scan } from "./scan.ts";

/** A reference goes to the client in one message, and a third longer if it is not text. */
const MAX_REFERENCE_BYTES = LIMITS.toolListBytes / 2;

/** Only what is listed can be read, so no path of a client's is ever opened. */
function readResource({ skills, references }: Scan, uri: string): Result {
  const name = uri.split("/")[2] ?? "";
  const skill = skills.get(name);
  const path = [SKILL_FILE, ...(references.get(name) ?? [])].find((listed) => uriOf(name, listed) === uri);
  if (!skill || !path || (path !== SKILL_FILE && !isFileInside(skill.folder, path)))
    throw new RpcError(RPC.resourceNotFound, `There is no resource ${quoted(uri)}`, { uri });
  const about = { uri, mimeType: mimeTypeOf(path) };
  if (path === SKILL_FILE) return { contents: [{ ...about, text: skill.instructions }] };

  const file = join(skill.folder, path);
  const { size } = statSync(file);
  if (size > MAX_REFERENCE_BYTES) throw new FindingError(tooLarge(path, size, MAX_REFERENCE_BYTES));
  const bytes = readFileSync(file);
  const content = isUtf8(bytes) ? { text: new TextDecoder().decode(bytes) } : { blob: bytes.toString("base64") };
  return { contents: [{ ...about, ...content }] };
}

/** Answers an MCP request for something that the skills offer. */
export async function answer(
  scan: Scan,
  calls: Calls,
  method: SourceMethod,
  params: Params,
  call: Call,
): Promise<Result> {
  if (method === "resources/read") return readResource(scan, String(params.uri));
  if (method === "completion/complete") return { completion: { values: [] } };
  const name = String(params.name);
  const skill = scan.skills.get(name);
  if (!skill) throw new RpcError(RPC.invalidParams, `There is no skill ${quoted(name)}`);
  if (method === "tools/call") {
    const result = await calls.run("mcp", skill, params.arguments ?? {}, call.signal);
    if (result.status === "success") return jsonResult(result.output);
    throw new FindingError(result.findings);
  }
  const { description } = skill.definition;
  const uris = (scan.references.get(name) ?? []).map((path) => `\n- ${uriOf(name, path)}`).join("");
  const text = (skill.instructions || description) + (uris && `\n\nIts references are these resources:${uris}`);
  return { description, messages: [{ role: "user", content: { type: "text", text } }] };
}
