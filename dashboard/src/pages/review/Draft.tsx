import { useLayoutEffect, useRef } from "preact/hooks";
import { type Drafts, placeOf } from "./drafts";

/** Draft edits a comment on a line. Escape leads back to the line, and drops the comment if it is empty. */
export function Draft({ drafts, place }: { drafts: Drafts; place: string }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const isWanted = drafts.wanted.value === place;
  useLayoutEffect(() => {
    if (isWanted) {
      field.current?.focus();
      drafts.wanted.value = "";
    }
  }, [isWanted, drafts]);

  const draft = drafts.all.value.find((other) => placeOf(other) === place);
  if (draft === undefined) {
    return null;
  }

  const leave = (isDropped: boolean) => {
    const numbers = field.current
      ?.closest(".review-draft")
      ?.parentElement?.querySelectorAll<HTMLElement>(".line button.number");
    [...(numbers ?? [])].at(draft.removed ? 0 : -1)?.focus();
    if (isDropped) {
      drafts.remove([draft]);
    }
  };

  return (
    <div class="review-draft">
      <textarea
        ref={field}
        aria-label={`Your comment on ${draft.path}:${draft.line}`}
        placeholder="Your comment"
        value={draft.body}
        onInput={(event) => drafts.write(place, event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Escape" && leave(draft.body.trim() === "")}
      />
      <div class="toolbar">
        <span class="muted small">
          On {draft.removed ? "removed line" : "line"} {draft.line}. It is sent with your verdict.
        </span>
        <button type="button" onClick={() => leave(true)}>
          Delete
        </button>
      </div>
    </div>
  );
}
