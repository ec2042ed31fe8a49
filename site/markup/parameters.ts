import { html } from "hono/html";
import { type Parameter, parametersOf } from "../../src/contract/parameters.ts";
import type { Markup } from "./card.ts";
import { plainText } from "./text.ts";

const remark = (text: string | undefined | false): Markup | "" => (text ? html`<small>${plainText(text)}</small>` : "");

const allowed = (values: string[]): string => (values.length > 1 ? `one of ${values.join(", ")}` : `${values[0]}`);

/** Parameters are the bulk of the site, so a row has no class names, and no end tag where HTML needs none. */
function row(parameter: Parameter): Markup {
  const { name, isLabel, type, required, description, values, itemValues, sameAs, fields } = parameter;
  return html`<li>${isLabel ? html`<em>${plainText(name)}</em>` : html`<code>${plainText(name)}</code>`} \
${required && html`<b>required</b> `}${type && html`<i>${type}</i>`}<p>${plainText(description ?? "")}\
${remark(values && `${values.length > 1 ? "One of" : "Value"} ${values.join(", ")}`)}\
${remark(itemValues && `Each item is ${allowed(itemValues)}`)}\
${remark(parameter.default && `Default ${parameter.default}`)}\
${remark(sameAs !== undefined && `Has the same fields as ${sameAs || "the top level"}`)}\
${fields && html`<ul>${fields.map(row)}</ul>`}`;
}

/** Every parameter of a JSON Schema, as nested lists. */
export function parameterList(schema: unknown): Markup {
  const parameters = parametersOf(schema);
  if (!parameters) {
    return html`<p class="muted">Its parameters are too complex to list. This is their schema:</p>\
<pre class="output" tabindex="0">${plainText(JSON.stringify(schema))}</pre>`;
  }
  if (parameters.length === 0) return html`<p class="muted">It names no parameters.</p>`;
  return html`<ul class="parameters">${parameters.map(row)}</ul>`;
}
