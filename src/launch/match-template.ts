import { splitTemplate } from "./placeholders.ts";

/** The values with which a template gives this text, if there are any. `valuePattern` says what a value may hold. */
export function matchTemplate(template: string, text: string, valuePattern = ".+"): Record<string, string> | undefined {
  if (!template.includes("{")) return template === text ? {} : undefined;
  const parts = splitTemplate(template);
  const pattern = parts.map((part, index) => (index % 2 ? `(${valuePattern})` : part.replace(/[^\w\s]/g, "\\$&")));
  const values = new RegExp(`^${pattern.join("")}$`, "s").exec(text)?.slice(1);
  return values && Object.fromEntries(values.map((value, index) => [parts[2 * index + 1], value]));
}
