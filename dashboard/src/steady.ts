// A decision is about what the person saw, so nothing moves under the pointer. News waits while the pointer is on an
// element with data-steady, and a click on a button that news has only just moved does not count.
import { signal } from "@preact/signals";

/** The time that a person needs to notice a change, in milliseconds. */
const reactionTime = 700;

/** A pointer that is this near to a place, in pixels, may be on its way there. */
const aimingDistance = 200;

/** Whether there is news that waits for the pointer to leave. */
export const hasNews = signal(false);

const waiting = new Map<object, () => void>();
let pointedAt: Element | null = null;
let touchedAt = Number.NEGATIVE_INFINITY;

let pointer: { x: number; y: number } | undefined;

/** What the page was like just before a redraw. */
interface Layout {
  at: number;
  pointer: typeof pointer;
  buttons: { element: HTMLElement; subject: string | undefined; box: DOMRect }[];
}

let layouts: Layout[] = [];

addEventListener("pointermove", (event) => {
  pointer = event.pointerType === "touch" ? undefined : { x: event.clientX, y: event.clientY };
});

addEventListener("pointerover", (event) => {
  const isHovering = event.pointerType !== "touch" && event.target instanceof Element;
  pointedAt = isHovering ? event.target.closest("[data-steady]") : null;
  drawIfFree();
});

document.documentElement.addEventListener("pointerleave", () => {
  pointedAt = null;
  drawIfFree();
});

// A finger does not hover, so a tap holds the page for as long as a second tap might take.
addEventListener("pointerdown", (event) => {
  if (event.pointerType === "touch") {
    touchedAt = performance.now();
    setTimeout(drawIfFree, reactionTime + 10);
  }
});

// Whoever uses the keyboard is not aiming with the pointer.
addEventListener("keydown", (event) => {
  if (event.key === "Tab") {
    pointedAt = null;
    drawIfFree();
  }
});

// A key that is held down would go on to decide whatever its button comes to stand for.
addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && event.target instanceof HTMLElement && event.target.dataset.subject) {
    event.preventDefault();
  }
});

/** Draws what the person is waiting for. It may move buttons as news does. */
export function drawNow(draw: () => void): void {
  rememberLayout();
  draw();
}

/** Draws as soon as that moves nothing under the pointer. It replaces the owner's earlier redraw, if that waits. */
export function redraw(owner: object, draw: () => void): void {
  waiting.set(owner, draw);
  drawIfFree();
}

export function dropRedraw(owner: object): void {
  waiting.delete(owner);
  hasNews.value &&= waiting.size > 0;
}

/** Reports whether a click on a button with data-subject may be meant for what was there a moment ago. */
export function isMisled(button: HTMLElement, click: MouseEvent): boolean {
  return recentLayouts().some((layout) => {
    const isByKeyboard = click.detail === 0;
    const before = layout.buttons.find(({ element, box }) => (isByKeyboard ? element === button : covers(box, click)));
    if (before !== undefined) {
      return before.element !== button || before.subject !== button.dataset.subject;
    }

    const distance = layout.pointer && Math.hypot(layout.pointer.x - click.x, layout.pointer.y - click.y);
    const isTap = touchedAt > layout.at;
    return !isByKeyboard && (isTap || (distance !== undefined && distance < aimingDistance));
  });
}

function drawIfFree(): void {
  const isHeld = pointedAt?.isConnected === true || performance.now() - touchedAt < reactionTime;
  hasNews.value = isHeld && waiting.size > 0;
  if (isHeld || waiting.size === 0) {
    return;
  }

  rememberLayout();
  const draws = [...waiting.values()];
  waiting.clear();
  for (const draw of draws) {
    draw();
  }
}

function rememberLayout(): void {
  const buttons = [...document.querySelectorAll<HTMLElement>("[data-subject]")].map((element) => ({
    element,
    subject: element.dataset.subject,
    box: element.getBoundingClientRect(),
  }));
  layouts = [...recentLayouts(), { at: performance.now(), pointer, buttons }];
}

function recentLayouts(): Layout[] {
  return layouts.filter((layout) => performance.now() - layout.at < reactionTime);
}

function covers(box: DOMRect, { x, y }: MouseEvent): boolean {
  return x >= box.left - 1 && x <= box.right && y >= box.top - 1 && y <= box.bottom;
}
