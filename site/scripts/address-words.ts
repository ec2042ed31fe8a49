/** On the page for a missing address, its last words are probably what was wanted. */
export function wordsOfAddress(): string {
  const last = location.pathname.split("/").findLast(Boolean) ?? "";
  return (new URLSearchParams(`q=${last}`).get("q") ?? "").replace(/\.\w+$/, "").replaceAll("-", " ");
}
