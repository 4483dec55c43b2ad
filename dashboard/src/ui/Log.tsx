import Anser from "anser";
import { type ComponentChildren, h } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import "./Log.css";

interface Props {
  text: string;
  /** It still grows, and keeps its end in view unless the reader has scrolled up. */
  follow?: boolean;
  /** The text is only the end of the output. */
  isCut?: boolean;
}

/** Within this many pixels of its end, the reader is at the end. */
const nearEnd = 24;

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: they are what a terminal's sequences are made of
/** Titles, links and the like, which end with a bell or a terminator. */
const strings = /\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?/g;
/** Any other sequence, or a control character. The group is one that sets a colour. */
const controls = /(\x1b\[[\d;]*m)|\x1b\[[0-?]*[ -/]*[@-~]?|\x1b[ -/]*[0-~]?|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]/g;
const colours = /\x1b\[[\d;]*m/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: see above

/** Log shows a program's output as a terminal would. It opens at its end, where a failure's cause is. */
export function Log({ text, follow = false, isCut = false }: Props) {
  const box = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  const content = useMemo(() => render(isCut ? wholeLines(text) : text), [text, isCut]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: it runs for each new text
  useLayoutEffect(() => {
    if (isAtEnd.current) {
      box.current?.scrollTo({ top: box.current.scrollHeight });
    }
  }, [text]);

  // One that is hidden at first, or wraps anew, has its end elsewhere.
  useLayoutEffect(() => {
    const element = box.current;
    if (element === null) {
      return undefined;
    }
    const observer = new ResizeObserver(() => isAtEnd.current && element.scrollTo({ top: element.scrollHeight }));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  function notePlace({ scrollHeight, scrollTop, clientHeight }: HTMLElement): void {
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < nearEnd;
  }

  return (
    <div class="log">
      {isCut && <p class="muted small">Its start is cut off. This is the end.</p>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre ref={box} tabIndex={0} onScroll={(event) => notePlace(event.currentTarget)}>
        {content}
      </pre>
      {follow && <p class="muted small">It is still running. New lines show as they come.</p>}
    </div>
  );
}

/** Drops the line that was cut, perhaps inside a sequence, unless it is the only one. */
function wholeLines(text: string): string {
  return text.slice(text.trimEnd().indexOf("\n") + 1);
}

function render(text: string): ComponentChildren {
  const shown = text.replace(strings, "").replace(controls, "$1").split("\n").map(lastWritten).join("\n");
  return Anser.ansiToJson(shown, { use_classes: true, remove_empty: true }).map((part) => {
    const colour = part.fg?.replace("bright-", "");
    const classes = [colour, ...part.decorations.map((name) => `ansi-${name}`)].filter(Boolean).join(" ");
    return classes ? h("span", { class: classes }, part.content) : part.content;
  });
}

/** Returns what a progress bar leaves of its line. Colours that were set on the way still count. */
function lastWritten(line: string): string {
  const parts = line.split("\r");
  const last = parts.findLastIndex((part) => part.replace(colours, "") !== "");
  return parts.map((part, index) => (index === last ? part : (part.match(colours) ?? []).join(""))).join("");
}
