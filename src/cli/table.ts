import { oneLine, printable } from "../findings/text.ts";

/** Rows in aligned columns. Line breaks in a cell are removed, since its text may come from a server. */
export function table(rows: string[][], indent = ""): string {
  const cells = rows.map((row) => row.map((cell) => printable(oneLine(String(cell)))));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return cells
    .map(
      (row) =>
        indent +
        row
          .map((cell, column) => cell.padEnd(widths[column] ?? 0))
          .join("  ")
          .trimEnd(),
    )
    .join("\n");
}
