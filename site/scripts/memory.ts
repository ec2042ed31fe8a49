// Choices that last between pages. A browser may refuse storage, and then they do not.
type Choice = "theme" | "client" | "os" | "stack" | "stack-rules" | "manifest";

export function recall(choice: Choice): string | undefined {
  try {
    return localStorage.getItem(`hive-mcp:${choice}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(choice: Choice, value: string): void {
  try {
    localStorage.setItem(`hive-mcp:${choice}`, value);
  } catch {
    // The page works without it.
  }
}

export const prefersWindows = (): boolean =>
  (recall("os") ?? (navigator.userAgent.includes("Windows") ? "windows" : "")) === "windows";
