import { isReadOnly } from "../../api/live";
import { DiffTotals } from "../../ui/diff/Diff";
import { FileDiff } from "../../ui/diff/FileDiff";
import type { Line } from "../../ui/diff/parse";
import { Empty } from "../../ui/Loaded";
import { count } from "../../ui/labels";
import { Draft } from "./Draft";
import type { Diffs } from "./diffs";
import { type Drafts, draftOn, placeOf } from "./drafts";
import { FileTree, fileID } from "./FileTree";

export function Files({ diffs: { files, patches }, drafts }: { diffs: Diffs; drafts: Drafts }) {
  if (files.length === 0) {
    return (
      <Empty text="The task has no files, so a verdict is on its summary alone. `belay task submit --paths` names some." />
    );
  }
  if (patches.length === 0) {
    return <Empty text={`The task has ${count(files.length, "file")}, and has changed none.`} />;
  }

  const places = new Set(drafts.places.value.split("\n"));
  function draftBelow(path: string, line: Line) {
    const place = placeOf(draftOn(path, line));
    return places.has(place) && <Draft drafts={drafts} place={place} />;
  }

  const renamed = patches.filter((file) => file.renamedFrom).length;
  const unchanged = files.length - patches.length - renamed;
  return (
    <section class="review-files" aria-label="Files">
      <nav aria-label="File tree">
        {!isReadOnly.value && (
          <button type="button" class="to-verdict" onClick={showVerdict}>
            Go to the verdict
          </button>
        )}
        <FileTree files={patches} />
        {unchanged > 0 && <p class="muted small">The verdict also covers {count(unchanged, "unchanged file")}.</p>}
      </nav>
      <div class="diff">
        <DiffTotals files={patches} />
        {patches.map((file, index) => (
          <FileDiff
            key={file.path}
            id={fileID(file.path)}
            file={file}
            index={index}
            onPick={isReadOnly.value ? undefined : (line) => drafts.begin(draftOn(file.path, line))}
            below={(line) => draftBelow(file.path, line)}
          />
        ))}
      </div>
    </section>
  );
}

function showVerdict(): void {
  scrollTo(0, 0);
  document.querySelector<HTMLElement>(".review-verdict .decide textarea")?.focus();
}
