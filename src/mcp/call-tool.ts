import { isObject } from "../formats/json-value.ts";
import type { Connection } from "./connect.ts";
import { withDeadline } from "./deadline.ts";
import { ANYTHING } from "./pages.ts";

/** An item that is not text, such as an image, is only named. */
function itemText(item: unknown): string {
  const { type, text, resource } = isObject(item) ? item : ({} as Record<string, unknown>);
  const found = [text, isObject(resource) && resource.text].find((one) => typeof one === "string");
  return found ?? `[${typeof type === "string" ? type : "unknown content"}]`;
}

/** Calls a tool, and gives its result as text. Rejects on a protocol error, on an exit, and when the time is up. */
export async function callTool(
  { client, server }: Connection,
  name: string,
  input: Record<string, unknown>,
  timeoutMs: number,
): Promise<{ text: string; isError: boolean }> {
  const result = await withDeadline(timeoutMs, server.exited, (signal) =>
    client.request({ method: "tools/call", params: { name, arguments: input } }, ANYTHING, {
      signal,
      // The deadline decides, so that a timeout always looks the same.
      timeout: 2 * timeoutMs,
    }),
  );
  const { content, structuredContent, isError } = isObject(result) ? result : ({} as Record<string, unknown>);
  const text = Array.isArray(content) ? content.map(itemText).join("\n") : "";
  return { text: text || (JSON.stringify(structuredContent) ?? ""), isError: isError === true };
}
