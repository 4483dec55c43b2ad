import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { highlight } from "../highlight";
import type { Line } from "./parse";
import type { Row } from "./rows";
import { hasInvisible, Visible } from "./Visible";

/** A longer line is folded, in characters. */
const longLine = 3000;

/** What a page adds to a file's lines. */
export interface Annotations {
  /** Makes each line's number a button. */
  onPick?: (line: Line) => void;
  below?: (line: Line) => ComponentChildren;
}

interface Props extends Annotations {
  rows: Row[];
  language: string;
  isSideBySide: boolean;
}

/** Lines draws some rows of one file. */
export function Lines({ rows, language, isSideBySide, onPick, below }: Props) {
  const colours = useMemo(() => coloursOf(rows, language), [rows, language]);
  const firstLine = rows.map((row) => row.right ?? row.left).find((line) => line?.kind !== "hunk");

  function number(line: Line | undefined, side: "before" | "after") {
    const isItsOwn = side === (line?.kind === "removed" ? "before" : "after");
    if (!onPick || !line || !isItsOwn) {
      return <span class={`number ${line?.kind ?? "absent"}`}>{line?.[side]}</span>;
    }
    return (
      <button
        type="button"
        class={`number ${line.kind}`}
        aria-label={`Comment on ${side === "before" ? "removed line" : "line"} ${line[side]}`}
        tabIndex={line === firstLine ? 0 : -1}
        onClick={() => onPick(line)}
        onKeyDown={moveByArrow}
      >
        {line[side]}
      </button>
    );
  }

  function code(line: Line | undefined) {
    return line ? <Code line={line} coloured={colours.get(line)} /> : <span class="absent" />;
  }

  return rows.map(({ left, right }) => {
    const line = right ?? left;
    if (line?.kind === "hunk") {
      return (
        <div key={line.text} class="hunk">
          <Visible text={line.text} />
        </div>
      );
    }
    return (
      <div key={`${left?.before} ${right?.after}`}>
        <div class={isSideBySide ? "line paired" : "line"}>
          {number(isSideBySide ? left : line, "before")}
          {isSideBySide && code(left)}
          {number(isSideBySide ? right : line, "after")}
          {code(isSideBySide ? right : line)}
        </div>
        {left && left !== right && below?.(left)}
        {right && below?.(right)}
      </div>
    );
  });
}

function Code({ line, coloured }: { line: Line; coloured: ComponentChildren }) {
  const [isUnfolded, setIsUnfolded] = useState(false);
  const text = withoutCR(line);
  const shown = isUnfolded ? text : text.slice(0, longLine);
  const isPlain = text.length > longLine || hasInvisible(text);

  return (
    <span class={`code ${line.kind}`}>
      {isPlain ? <Visible text={shown} /> : coloured}
      {shown !== text && (
        <button type="button" onClick={() => setIsUnfolded(true)}>
          Show {(text.length - longLine).toLocaleString("en")} more characters
        </button>
      )}
      {text !== line.text && <span class="ending">CR</span>}
      {line.lacksNewline && <span class="ending">no newline at the end</span>}
    </span>
  );
}

function withoutCR(line: Line): string {
  return line.text.replace(/\r$/, "");
}

/** Each version is highlighted by itself, since their mixture is no code. */
function coloursOf(rows: Row[], language: string): Map<Line, ComponentChildren> {
  const colours = new Map<Line, ComponentChildren>();
  for (const side of ["left", "right"] as const) {
    const lines = rows.flatMap((row) => row[side] ?? []).filter((line) => line.kind !== "hunk");
    const coloured = highlight(lines.map(withoutCR), language);
    for (const [index, line] of lines.entries()) {
      colours.set(line, coloured[index]);
    }
  }
  return colours;
}

/** Tab would take too long through every line, so the arrows go from one to the next. */
function moveByArrow(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step === undefined) {
    return;
  }
  event.preventDefault();
  const numbers = [...document.querySelectorAll<HTMLElement>(".diff-file button.number")];
  const at = numbers.findIndex((number) => number.matches(":focus"));
  numbers[at + step]?.focus();
}
