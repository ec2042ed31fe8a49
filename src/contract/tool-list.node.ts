import { error, type Finding, FindingError, hasErrors, type JsonPath } from "../findings/finding.ts";
import { withCommas } from "../findings/text.ts";
import { readJsonDocument } from "../formats/files.node.ts";
import { locate } from "../formats/json-document.ts";
import { isObject } from "../formats/json-value.ts";
import { LIMITS, tooLarge } from "../formats/limits.ts";
import type { ToolList } from "./diff.ts";

const notAList = (at: JsonPath, what: string, fix: string): Finding =>
  error("CONTRACT_NOT_A_TOOL_LIST", { at, what, why: "Tools are compared by name, from a list called `tools`.", fix });

function listFindings(value: unknown): Finding[] {
  if (!isObject(value) || !Array.isArray(value.tools)) {
    const fix = 'Give a contract, a manifest or the `result` of tools/list: {"tools": [{"name": …}]}.';
    return [notAList(["tools"], "The file is not a JSON object with a list of `tools`", fix)];
  }
  const { tools } = value;
  if (tools.length > LIMITS.tools) {
    const what = `The list has ${withCommas(tools.length)} tools, and the limit is ${withCommas(LIMITS.tools)}`;
    return [error("LIMIT_EXCEEDED", { at: ["tools"], what, why: "A longer list is refused.", fix: "Split the list." })];
  }
  const bytes = Buffer.byteLength(JSON.stringify(tools));
  if (bytes > LIMITS.toolListBytes) return [tooLarge("The tool list", bytes, LIMITS.toolListBytes)];
  return tools.flatMap((tool, index) =>
    isObject(tool) && typeof tool.name === "string" && tool.name
      ? []
      : notAList(["tools", index], `tools[${index}] has no name`, 'Write it as {"name": "…"}, or remove it.'),
  );
}

/** Reads two JSON objects with `tools`. Throws a `FindingError` with the faults of both. */
export function readToolLists(...paths: [string, string]): [ToolList, ToolList] {
  const documents = paths.map((path) => readJsonDocument(path, LIMITS.toolFileBytes));
  const findings = documents.flatMap((document) => [
    ...document.findings,
    ...(document.value === undefined ? [] : locate(listFindings(document.value), document)),
  ]);
  if (hasErrors(findings)) throw new FindingError(findings);
  return documents.map(({ value }) => value) as [ToolList, ToolList];
}
