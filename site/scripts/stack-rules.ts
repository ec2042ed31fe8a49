// A stack's tool rules in the page's address: `allow.NAME=a,b`, `deny.NAME=a,b` and `read_only.NAME=1`.
import { hasRules, type ToolRules } from "../../src/selection/rules.ts";

/** By server name. A server with all of its tools has none. */
export type StackRules = Map<string, ToolRules>;

export const isRuleParameter = (key: string): boolean => /^(allow|deny|read_only)\./.test(key);

export function rulesIn(address: URLSearchParams, names: string[]): StackRules {
  const list = (key: string) => address.get(key)?.split(",").filter(Boolean);
  const rulesOf = (name: string): ToolRules => ({
    allow: list(`allow.${name}`),
    deny: list(`deny.${name}`),
    read_only: address.has(`read_only.${name}`) || undefined,
  });
  return new Map(names.map((name) => [name, rulesOf(name)] as const).filter(([, rules]) => hasRules(rules)));
}

export const ruleParameters = (all: StackRules): [key: string, value: string][] =>
  [...all].flatMap(([name, rules]) =>
    Object.entries(rules).flatMap(([field, value]): [string, string][] =>
      value ? [[`${field}.${name}`, value === true ? "1" : value.join(",")]] : [],
    ),
  );

/** The shorter way to say which tools are kept. */
export function rulesKeeping(kept: string[], all: string[]): ToolRules {
  const off = all.filter((name) => !kept.includes(name));
  return kept.length < off.length ? { allow: kept } : { deny: off };
}
