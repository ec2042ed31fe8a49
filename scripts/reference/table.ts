const cell = (text: string): string => text.replaceAll("|", "\\|").replace(/\s+/g, " ");

export const table = (headings: string[], rows: string[][]): string =>
  [headings, headings.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
