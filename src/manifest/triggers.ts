const PLAIN = [
  "always",
  "never",
  "brownfield",
  "beadsEnabled",
  "stack.hasFrontend",
  "stack.hasBackend",
  "stack.hasDatabase",
  "detect.githubRemote",
  "detect.gitlabRemote",
  "os.darwin",
  "os.linux",
  "os.win32",
] as const;

/** A condition under which `hive-mcp suggest` offers a server. */
export type Trigger =
  { kind: (typeof PLAIN)[number] } | { kind: "stack.has" | "stack.language" | "conformance"; id: string };

export const TRIGGER_FORMS: readonly string[] = [...PLAIN, "stack.has(ID)", "stack.language(ID)", "conformance.LEVEL"];

export function parseTrigger(text: string): Trigger | undefined {
  const plain = PLAIN.find((kind) => kind === text);
  if (plain) return { kind: plain };
  const [, kind, id] = /^(stack\.has|stack\.language)\(([\w@][\w@./+#-]*)\)$/.exec(text) ?? [];
  if (id && (kind === "stack.has" || kind === "stack.language")) return { kind, id };
  const level = /^conformance\.([\w-]+)$/.exec(text)?.[1];
  return level ? { kind: "conformance", id: level } : undefined;
}
