import type { JsonPath } from "../findings/finding.ts";

interface Span {
  offset: number;
  length: number;
}

/** One step of the wanted paths, with where it was found. */
interface Step {
  next: Map<string | number, Step>;
  key?: Span;
  value?: Span;
  isLiteral?: boolean;
}

/** A string, with its colon when it is a key; a bracket; or any other value. */
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}[\]]|[\w.+-]+/g;

/**
 * Finds where these paths are in a JSON text, reading no further than the last of them.
 * An object or a list is shown by its key, and an absent field by the nearest thing around it.
 */
export function spansIn(text: string, paths: JsonPath[]): (path: JsonPath, wantsKey?: boolean) => Span | undefined {
  const root: Step = { next: new Map() };
  let unfound = 1;
  for (const path of paths) {
    path.reduce((step, name) => {
      if (!step.next.has(name)) unfound++;
      const next = step.next.get(name) ?? { next: new Map() };
      step.next.set(name, next);
      return next;
    }, root);
  }
  findSteps(text, root, unfound);

  return (path, wantsKey) => {
    let step = root;
    for (const name of path) {
      const next = step.next.get(name);
      if (!next?.value) break;
      step = next;
    }
    return (wantsKey || !step.isLiteral ? step.key : undefined) ?? step.value;
  };
}

/** The text has been parsed already, so its tokens are enough, and they cost a fraction of a second parse. */
function findSteps(text: string, root: Step, count: number): void {
  const open: { step?: Step; index: number }[] = [];
  let step: Step | undefined = root;
  let key: Span | undefined;
  let unfound = count;
  TOKEN.lastIndex = 0;
  for (let token = TOKEN.exec(text); token && unfound > 0; token = TOKEN.exec(text)) {
    const [word, string = "", colon] = [token[0], token[1], token[2]];
    const parent = open.at(-1);
    if (word === "}" || word === "]") open.pop();
    else if (colon) {
      step = parent?.step?.next.get(string.includes("\\") ? JSON.parse(string) : string.slice(1, -1));
      key = { offset: token.index, length: string.length };
    } else {
      if (parent && !key) step = parent.step?.next.get(parent.index++);
      const isLiteral = word !== "{" && word !== "[";
      if (step && !step.value) {
        Object.assign(step, { key, isLiteral, value: { offset: token.index, length: word.length } });
        unfound--;
      }
      if (!isLiteral) open.push({ step, index: 0 });
      key = undefined;
    }
  }
}
