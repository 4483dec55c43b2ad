import type { Line } from "./parse";

/** A row has a line of each version. An unchanged line, or a hunk's header, is on both sides. */
export interface Row {
  left?: Line;
  right?: Line;
}

/** Returns a row for each line. Side by side, added lines move up beside those that they replace. */
export function rowsOf(lines: Line[], isSideBySide: boolean): Row[] {
  const rows: Row[] = [];
  let firstUnpaired = 0;
  for (const line of lines) {
    if (line.kind === "removed") {
      rows.push({ left: line });
      continue;
    }

    const unpaired = rows[firstUnpaired];
    if (line.kind === "added" && isSideBySide && unpaired) {
      unpaired.right = line;
      firstUnpaired++;
    } else {
      rows.push({ left: line.kind === "added" ? undefined : line, right: line });
      firstUnpaired = rows.length;
    }
  }
  return rows;
}
