import { useReducer } from "preact/hooks";

/** Holds typed text under a name, so that it outlives a redraw, a visit to another page and a reload. */
export function useDraft(name: string): [string, (text: string) => void] {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const key = `draft ${name}`;

  function setDraft(text: string): void {
    if (text) {
      sessionStorage.setItem(key, text);
    } else {
      sessionStorage.removeItem(key);
    }
    redraw();
  }
  return [sessionStorage.getItem(key) ?? "", setDraft];
}
