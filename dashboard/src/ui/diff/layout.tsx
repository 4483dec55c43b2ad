import { signal } from "@preact/signals";

const storageKey = "diff layout";

const wantsSideBySide = signal(localStorage.getItem(storageKey) === "side by side");

const phone = matchMedia("(max-width: 700px)");
const isPhone = signal(phone.matches);
phone.addEventListener("change", () => {
  isPhone.value = phone.matches;
});

export function isSideBySide(): boolean {
  return wantsSideBySide.value && !isPhone.value;
}

/** LayoutSwitch chooses how every diff is shown, also on later visits. A phone has room for one way only. */
export function LayoutSwitch() {
  function choose(sideBySide: boolean): void {
    wantsSideBySide.value = sideBySide;
    localStorage.setItem(storageKey, sideBySide ? "side by side" : "unified");
  }

  if (isPhone.value) {
    return null;
  }
  return (
    <span class="diff-layout">
      <button type="button" aria-pressed={!wantsSideBySide.value} onClick={() => choose(false)}>
        Unified
      </button>
      <button type="button" aria-pressed={wantsSideBySide.value} onClick={() => choose(true)}>
        Side by side
      </button>
    </span>
  );
}
