// A page loads after its address changes, so the browser cannot keep the reader's place in it. This does.

interface Position {
  top: number;
  /** The address of the link that had the focus, and the label of its panel. */
  link: string | null | undefined;
  panel: string | null | undefined;
}

/** By the keys of the history's entries. */
const positions = new Map<string, Position>();

let entry = keyOfEntry();
let left: Position | undefined;

history.scrollRestoration = "manual";

// It comes before hashchange, so the page that is left is still there.
addEventListener("popstate", () => {
  const focused = document.activeElement;
  left = {
    top: scrollY,
    link: focused?.getAttribute("href"),
    panel: focused?.closest(".panel")?.getAttribute("aria-label"),
  };
  positions.set(entry, left);
  entry = keyOfEntry();
});

function keyOfEntry(): string {
  if (typeof history.state !== "string") {
    history.replaceState(String(Math.random()), "");
  }
  return history.state;
}

/** Goes back to the reader's place once the page has loaded, unless they act first. It returns how to call that off. */
export function keepPosition(): () => void {
  const waiting = new AbortController();
  for (const type of ["wheel", "keydown", "pointerdown"]) {
    addEventListener(type, () => waiting.abort(), { signal: waiting.signal, passive: true });
  }

  const timer = setInterval(() => {
    if (document.querySelector("main .loading") === null) {
      waiting.abort();
      restore();
    }
  }, 30);
  waiting.signal.addEventListener("abort", () => clearInterval(timer));
  return () => waiting.abort();
}

function restore(): void {
  const earlier = positions.get(entry);
  if (earlier !== undefined) {
    scrollTo(0, earlier.top);
    find(`main a[href="${CSS.escape(earlier.link ?? "")}"]`)?.focus({ preventScroll: true });
    return;
  }

  // The link to a list's next part has gone with the last one.
  if (document.activeElement === document.body && left?.link && left.panel) {
    find(`.panel[aria-label="${CSS.escape(left.panel)}"] a`)?.focus();
  }
}

function find(selector: string): HTMLElement | null {
  return document.querySelector(selector);
}
