import { createHash } from "node:crypto";
import { html, raw } from "hono/html";
import { printable } from "../../findings/text.ts";
import { stringifyExactly } from "../../formats/exact-numbers.ts";
import type { SkillDefinition } from "../../formats/types.ts";
import { type Operation, PATHS } from "./openapi.ts";
import type { Scan } from "./scan.ts";

const STYLE = `
:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif; }
body { max-width: 48rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
section { border-top: 1px solid #8886; margin-top: 1.5rem; }
dl { display: grid; grid-template-columns: 6rem 1fr; gap: 0.25rem 1rem; }
dd { margin: 0; }
code, textarea, output { font: 0.95em ui-monospace, monospace; }
label, select, textarea, output { display: block; width: 100%; box-sizing: border-box; margin-bottom: 0.75rem; }
select, textarea, button { padding: 0.4rem 0.7rem; font-size: 1rem; }
output { white-space: pre-wrap; margin-top: 1rem; }`;

const SCRIPT = `
const form = document.forms[0];
const { skill, inputs, result } = form.elements;
skill.onchange = () => {
  const { dataset } = skill.selectedOptions[0];
  inputs.value = dataset.inputs;
  document.getElementById("about").textContent = dataset.about;
};
skill.onchange();
form.onsubmit = async (event) => {
  event.preventDefault();
  result.value = "Running…";
  try {
    // The texts are passed on as they are, since parsing would round a long integer.
    JSON.parse(inputs.value);
    const body = '{"inputs":' + inputs.value + "}";
    const response = await fetch(location.origin + "/api/v1/skills/" + skill.value + "/execute", { method: "POST", body });
    const text = await response.text();
    result.value = /[:,[] ?-?[0-9]{16}/.test(text) ? text : JSON.stringify(JSON.parse(text), null, 2);
  } catch (cause) {
    result.value = String(cause);
  }
};`;

const hashOf = (source: string) => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** The page loads nothing, and calls only the hub. */
export const DOCS_POLICY = `default-src 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}; connect-src 'self'; frame-ancestors 'none'`;

const BLANKS = { string: "", number: 0, integer: 0, boolean: false, array: [], object: {} };

function choiceOf({ name, description, inputs = [] }: SkillDefinition) {
  const sample = inputs
    .filter((input) => input.required || input.default != null)
    .map((input) => [input.name, input.default ?? input.enum?.[0] ?? BLANKS[input.type]]);
  const text = stringifyExactly(Object.fromEntries(sample), 2);
  return html`<option data-inputs="${text}" data-about="${printable(description)}">${name}</option>`;
}

const trial = (tools: SkillDefinition[]) => html`<section><h2>Try a skill</h2><form>
<label for="skill">Skill</label><select id="skill">${tools.map(choiceOf)}</select><p id="about"></p>
<label for="inputs">Inputs, as JSON</label><textarea id="inputs" rows="6" spellcheck="false"></textarea>
<button>Run</button><output id="result"></output>
</form></section><script>${raw(SCRIPT)}</script>`;

function describe(method: string, path: string, { summary, parameters = [], requestBody, responses }: Operation) {
  const rows = [
    ...parameters.map(({ name, description }) => [name, description]),
    ...(requestBody ? [["body", requestBody.description]] : []),
    ...Object.entries(responses).map(([status, { description }]) => [status, description]),
  ];
  return html`<section><h2><code>${method.toUpperCase()} ${path}</code></h2><p>${summary}</p>
<dl>${rows.map(([term, meaning]) => html`<dt><code>${term}</code></dt><dd>${meaning}</dd>`)}</dl></section>`;
}

/** The OpenAPI document for a person, with a form that calls the skills. */
export function docsPage({ skills }: Scan) {
  const tools = [...skills.values()].flatMap(({ definition }) => (definition.execution ? [definition] : []));
  const operations = Object.entries(PATHS).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => describe(method, path, operation)),
  );
  return html`<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>Skills API</title><style>${raw(STYLE)}</style></head>
<body><main><h1>Skills API</h1>
<p>Every request needs <code>Authorization: Bearer TOKEN</code>, with the token that <code>hive-mcp token</code> prints.
The OpenAPI document is <a href="/openapi.json">/openapi.json</a>.</p>
${tools.length > 0 ? trial(tools) : ""}${operations}</main></body></html>`;
}
