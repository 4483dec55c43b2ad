// The parser's time grows with the square of some things, and its stack with their depth. The weights are measured, so
// that a text just within the limits takes about a second at worst.
const maxLength = 200_000;
const maxPrefix = 80;
const maxWork = 2_000_000;

/** The indent, quotes and list markers with which a line starts. */
const prefix = /^(?:[ \t>]|[-+*][ \t]|\d{1,9}[.)][ \t])*/;

/** Reports whether formatting a text might hold the page up. */
export function isTooIntricate(text: string): boolean {
  if (text.length > maxLength) {
    return true;
  }

  const lines = text.split(/\r\n?|\n/);
  let containers = 0;
  for (const line of lines) {
    const start = prefix.exec(line)?.[0] ?? "";
    const markers = start.replaceAll(/[\s\d]/g, "").length;
    if (markers > 0 && start.length > maxPrefix) {
      return true;
    }
    containers += markers;
  }

  // Marks are matched with each other within a paragraph.
  let work = lines.length ** 2 / 10 + containers ** 2;
  for (const paragraph of lines.join("\n").split(/\n[ \t]*\n/)) {
    const marks = paragraph.match(/[*_~![\]<)`\\&@\n]|www\./gi)?.length ?? 0;
    work += marks ** 2 / 2;
  }
  return work > maxWork;
}
