import { computed, type ReadonlySignal, signal } from "@preact/signals";
import type { ReviewComment } from "../../api/actions.gen";
import type { FilePatch, Line } from "../../ui/diff/parse";

const quoteLength = 200;

/**
 * Drafts are the comments that go with the next verdict. Each keystroke is kept, so there is nothing to save. All tabs
 * share them, and they outlive a closed one.
 */
export class Drafts {
  readonly all = signal<ReviewComment[]>([]);

  /** The drafts' places. Unlike all, it stays the same during typing, which so redraws no diff. */
  readonly places: ReadonlySignal<string> = computed(() => this.all.value.map(placeOf).join("\n"));

  /** The place of the draft that was just asked for, which takes the focus. */
  readonly wanted = signal("");

  private readonly key: string;

  constructor(task: string) {
    this.key = `comments ${task}`;
    this.load();
  }

  /** Takes in what other tabs write, until the function that it returns is called. */
  follow(): () => void {
    const reload = (event: StorageEvent) => [this.key, null].includes(event.key) && this.load();
    addEventListener("storage", reload);
    return () => removeEventListener("storage", reload);
  }

  written(): ReviewComment[] {
    return this.all.value.filter((draft) => draft.body.trim() !== "");
  }

  begin(draft: ReviewComment): void {
    if (!this.all.value.some((other) => placeOf(other) === placeOf(draft))) {
      this.keep([...this.all.value, draft]);
    }
    this.wanted.value = placeOf(draft);
  }

  write(place: string, body: string): void {
    this.keep(this.all.value.map((draft) => (placeOf(draft) === place ? { ...draft, body } : draft)));
  }

  remove(gone: ReviewComment[]): void {
    this.keep(this.all.value.filter((draft) => !gone.includes(draft)));
  }

  private load(): void {
    this.all.value = JSON.parse(localStorage.getItem(this.key) ?? "[]");
  }

  private keep(drafts: ReviewComment[]): void {
    this.all.value = drafts;
    if (drafts.length === 0) {
      localStorage.removeItem(this.key);
    } else {
      localStorage.setItem(this.key, JSON.stringify(drafts));
    }
  }
}

export function draftOn(path: string, line: Line): ReviewComment {
  const quote = line.text.trim().slice(0, quoteLength).toWellFormed();
  return { path, line: line.after ?? line.before ?? 0, removed: line.kind === "removed", quote, body: "" };
}

/** A place has the line's text, so that a draft is never shown on another line that has taken its number. */
export function placeOf({ path, line, removed, quote }: ReviewComment): string {
  return JSON.stringify([path, line, removed, quote]);
}

export function isInDiff(draft: ReviewComment, patches: FilePatch[]): boolean {
  const lines = patches.find((file) => file.path === draft.path)?.lines ?? [];
  const numbered = lines.filter((line) => (line.after ?? line.before) === draft.line);
  return numbered.some((line) => placeOf(draftOn(draft.path, line)) === placeOf(draft));
}
