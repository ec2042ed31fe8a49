import { unescape as percentDecode } from "node:querystring";
import { usageError } from "../../findings/finding.ts";
import { transportOfUrl } from "../../formats/urls.ts";
import { placeholdersIn } from "../../launch/placeholders.ts";
import { blankDraft, type Draft } from "./draft.ts";
import { variableName } from "./naming.ts";

const NAMES_A_SECRET = /(key|token|secret|password|auth|authorization|cookie)$/i;

/** A key that is typed into a header or the query becomes a credential, so that it never reaches the manifest. */
export function draftFromUrl(address: string, headerLines: string[] = []): Draft {
  if (!/^https?:\/\/\S+$/.test(address))
    throw usageError("--server-url is not a web address", "Write the MCP endpoint whole: https://example.com/mcp.");
  const values: Record<string, string> = {};
  const placeholderFor = (name: string, value: string): string | undefined => {
    if (!value || !NAMES_A_SECRET.test(name) || placeholdersIn(value).length > 0) return undefined;
    const variable = /^authorization$/i.test(name) ? "API_TOKEN" : variableName(name);
    values[variable] = value;
    return `{${variable}}`;
  };

  const url = address.replace(
    /(?<=[?&]([\w-]+)=)[^&#]+/g,
    (value, name) => placeholderFor(name, percentDecode(value)) ?? value,
  );
  const headers = headerLines.map((line) => {
    const [, name, scheme = "", value = ""] = /^([\w-]+):\s*((?:Bearer|Basic|Token) +)?(.*)$/is.exec(line) ?? [];
    if (name) return [name, scheme + (placeholderFor(name, value) ?? value)];
    throw usageError("A value of --header has no name", 'Write --header "Authorization: Bearer {API_TOKEN}".');
  });
  const block = { url, ...(headers.length > 0 && { headers: Object.fromEntries(headers) }) };
  return { ...blankDraft, transport: transportOfUrl(url), block, values };
}
