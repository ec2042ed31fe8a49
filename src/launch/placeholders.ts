/** A name in braces. Braces around anything else, as in a JSON value, are text. */
const PLACEHOLDER = /\{([A-Za-z_][\w.-]*)\}/g;

/** The widest form that any client takes for a reference to one of the user's variables: `${…}` or `$name`. */
export const CLIENT_REFERENCE = /\$(?:\{[^}]*\}?|\w+)/;

/** What stands for a value that the user has yet to give, where nothing can refer to it. */
export const blank = (variable: string): string => `<${variable}>`;

/** Text and placeholder names in turn: `--port={port}` is `["--port=", "port", ""]`. */
export const splitTemplate = (template: string): string[] => template.split(PLACEHOLDER);

export const joinTemplate = (parts: readonly string[]): string =>
  parts.map((part, index) => (index % 2 ? `{${part}}` : part)).join("");

export const placeholdersIn = (template: string): string[] =>
  template.includes("{") ? splitTemplate(template).filter((_, index) => index % 2) : [];

/** Fills every placeholder in one pass, so that a value is never read as a template. Undefined when one has no value. */
export function fillTemplate(template: string, lookUp: (name: string) => string | undefined): string | undefined {
  const parts = splitTemplate(template).map((part, index) => (index % 2 ? lookUp(part) : part));
  return parts.includes(undefined) ? undefined : parts.join("");
}
