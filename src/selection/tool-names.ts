/** A name without the differences that people overlook: case, and which separator it uses. */
export const comparable = (name: string): string => name.toLowerCase().replace(/[-.]/g, "_");

/** Whether the namespace is the name's first word, as in `git_log`, `git-log` and `gitLog`, but not `github`. */
function startsWithWord(name: string, word: string): boolean {
  if (!comparable(name).startsWith(comparable(word))) return false;
  return /^.(?:$|[_.-])|^[^A-Z][A-Z]/.test(name.slice(word.length - 1));
}

/** Gives the name under which an agent sees each of one server's tools. */
export function toolNamer(tools: readonly { name: string }[], namespace: string | undefined): (name: string) => string {
  const prefix = namespace?.replace(/(?<![_-])[_-]+$/, "");
  if (!prefix) return (name) => name;
  const ownNames = new Set(tools.map(({ name }) => name));
  // With both `log` and `git_log`, a prefix would make the server hide one of its own tools.
  return (name) => (startsWithWord(name, prefix) || ownNames.has(`${prefix}_${name}`) ? name : `${prefix}_${name}`);
}
