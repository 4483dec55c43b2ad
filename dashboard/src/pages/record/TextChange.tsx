import { diffLines } from "diff";
import { useMemo } from "preact/hooks";
import { count } from "../../ui/labels";

/** The unchanged lines that are shown on each side of a change. */
const context = 2;

/** Comparing takes the square of the lines that differ. Past this many, one text is shown as replacing the other. */
const maxEditLength = 500;

/** TextChange shows the lines that an edit removed and added. */
export function TextChange({ before, after }: { before: string; after: string }) {
  const parts = useMemo(() => compare(before, after), [before, after]);
  return <pre class="text-change">{parts}</pre>;
}

function compare(before: string, after: string) {
  const changes = diffLines(ended(before), ended(after), { maxEditLength }) ?? [
    { value: ended(before), removed: true, added: false },
    { value: ended(after), removed: false, added: true },
  ];

  return changes.map(({ value, added, removed }) => {
    const lines = value.split("\n").slice(0, -1);
    if (added) {
      return <ins key={value}>{marked("+", lines)}</ins>;
    }
    if (removed) {
      return <del key={value}>{marked("−", lines)}</del>;
    }

    const hidden = lines.length - 2 * context;
    const gap = `⋯ ${count(hidden, "unchanged line")}`;
    return marked(" ", hidden > 1 ? [...lines.slice(0, context), gap, ...lines.slice(-context)] : lines);
  });
}

function ended(text: string): string {
  return text === "" || text.endsWith("\n") ? text : `${text}\n`;
}

function marked(mark: string, lines: string[]): string {
  return lines.map((line) => `${mark} ${line}\n`).join("");
}
