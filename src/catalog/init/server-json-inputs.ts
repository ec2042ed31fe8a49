import * as z from "zod/mini";
import { getOwnProperty } from "../../formats/json-value.ts";
import type { Credential } from "../../formats/types.ts";
import { fillTemplate } from "../../launch/placeholders.ts";
import { newCredential } from "./credentials.ts";
import { variableName } from "./naming.ts";

const text = z.optional(z.string());
const flag = z.optional(z.boolean());
const Variable = z.object({
  description: text,
  default: text,
  value: text,
  format: text,
  placeholder: text,
  isRequired: flag,
  isSecret: flag,
});

/** A variable, a header or an argument of a `server.json`. */
export const Input = z.extend(Variable, {
  type: text,
  name: text,
  valueHint: text,
  variables: z.optional(z.record(z.string(), Variable)),
});
export type Input = z.infer<typeof Input>;

/** Turns a `server.json`'s inputs into templates, and gathers the credentials that fill them. */
export class Inputs {
  readonly credentials = new Map<string, Credential>();
  /** The names of the optional arguments that were left out of the launch. */
  readonly leftOut: string[] = [];

  /** `portName` is the input that the server's own URL takes its port from. */
  constructor(
    private readonly prefix: string,
    private readonly portName?: string,
  ) {}

  #declare(variable: string, input: Input): string {
    const secret = input.isSecret ?? /KEY|TOKEN|SECRET|PASSW|AUTH|DSN|DATABASE_UR|CONNECTION/i.test(variable);
    const preset = secret ? undefined : input.default;
    const isFolder = input.format === "filepath" && /dir|folder/i.test(`${variable} ${input.description}`);
    const fields: Partial<Credential> = {
      ...(input.description && { description: input.description }),
      required: Boolean(input.isRequired) && preset === undefined,
      ...(!secret && { secret }),
      ...(preset !== undefined && { default: preset }),
      // A probe passes every example, so an optional value gets none: it could turn on a feature that cannot start.
      ...(input.isRequired && input.placeholder && { example: input.placeholder }),
      ...(isFolder && { kind: "path" }),
    };
    this.credentials.set(variable, newCredential(variable, fields));
    return `{${variable}}`;
  }

  /** A bare word such as `path` or `token` would clash with the user's own variables. */
  #placeholder(words: string, input: Input): string {
    const isVariable = /^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$/.test(words);
    return this.#declare(isVariable ? words : variableName(`${this.prefix} ${words}`), input);
  }

  #isPort = (name?: string): boolean => Boolean(name) && name?.replace(/^-+/, "") === this.portName?.replace(/^-+/, "");

  template({ value = "", variables, ...outer }: Input): string {
    const fill = (name: string) => {
      const variable = getOwnProperty(variables, name);
      if (this.#isPort(name)) return "{port}";
      return variable?.value ?? this.#placeholder(name, { ...outer, default: undefined, ...variable });
    };
    return fillTemplate(value, fill) ?? value;
  }

  environment(inputs: Input[]): Record<string, string> {
    const fixed: [string, string][] = [];
    for (const { name = "", ...input } of inputs) {
      if (this.#isPort(name)) fixed.push([name, "{port}"]);
      else if (input.value === undefined) this.#declare(name, input);
      else fixed.push([name, this.template(input)]);
    }
    return Object.fromEntries(fixed);
  }

  headers(inputs: Input[]): Record<string, string> {
    return Object.fromEntries(
      inputs.map(({ name = "", ...input }) => [
        name,
        input.value ? this.template(input) : this.#placeholder(name, input),
      ]),
    );
  }

  arguments(inputs: Input[]): string[] {
    return inputs.flatMap((input) => {
      const { type, name, valueHint, value, isRequired, format } = input;
      const words = name ?? valueHint ?? "argument";
      const lead = type === "named" && name ? [name] : [];
      if (this.#isPort(name) || this.#isPort(valueHint)) return [...lead, "{port}"];
      if (value !== undefined) return [...lead, this.template({ ...input, isRequired: true })];
      if (format === "boolean" && lead.length > 0) return isRequired || input.default === "true" ? lead : [];
      if (isRequired || input.default !== undefined)
        return [...lead, this.#placeholder(words, { ...input, isRequired: true })];
      if (lead.length > 0 && !input.description && !format && !valueHint) return lead;
      this.leftOut.push(words);
      return [];
    });
  }
}
