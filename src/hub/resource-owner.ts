import type { Source } from "./source.ts";
import type { Table } from "./table.ts";

/** How many of a template's literal characters a URI has in order, or -1 when it does not fit. */
function closenessOf(template: string, uri: string): number {
  const [start = "", ...literals] = template.split(/\{[^{}]*\}/);
  if (!uri.startsWith(start) || !uri.endsWith(literals.at(-1) ?? "")) return -1;
  let position = start.length;
  for (const literal of literals) {
    position = uri.indexOf(literal, position);
    if (position < 0) return -1;
    position += literal.length;
  }
  return start.length + literals.join("").length;
}

/** The source whose template fits a URI most closely. */
export function templateOwner({ lists, resources }: Table, uri: string): Source | undefined {
  const [best] = lists.resourceTemplates
    .map(({ uriTemplate }) => ({ uriTemplate, closeness: closenessOf(uriTemplate, uri) }))
    .filter(({ closeness }) => closeness >= 0)
    .sort((a, b) => b.closeness - a.closeness);
  return best && resources.get(best.uriTemplate);
}

/** A server may have resources that it does not list. If only one source uses a URI's scheme, that source gets the request. */
export function schemeOwner({ resources }: Table, uri: string): Source | undefined {
  const scheme = `${uri.split(":", 1)[0]}:`;
  const users = new Set([...resources].flatMap(([address, source]) => (address.startsWith(scheme) ? source : [])));
  return users.size === 1 ? [...users][0] : undefined;
}
