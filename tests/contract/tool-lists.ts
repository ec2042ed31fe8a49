import { diffTools } from "../../src/contract/diff.ts";

export const object = (properties, required = [], more = {}) => ({ type: "object", properties, required, ...more });
export const listOf = (inputSchema, more = {}) => ({ tools: [{ name: "t", inputSchema, ...more }] });
export const diffInputs = (before, after) => diffTools(listOf(before), listOf(after));
export const diffOutputs = (before, after) =>
  diffTools(listOf(object({}), { outputSchema: before }), listOf(object({}), { outputSchema: after }));
export const textsOf = ({ changes }) => changes.map(({ text }) => text);
