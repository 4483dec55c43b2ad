import { useMemo } from "preact/hooks";
import { Empty } from "../Loaded";
import { count } from "../labels";
import { Counts, FileDiff } from "./FileDiff";
import { LayoutSwitch } from "./layout";
import { type FilePatch, parsePatch } from "./parse";

/** Diff shows a unified diff of any number of files. */
export function Diff({ patch }: { patch: string }) {
  const files = useMemo(() => parsePatch(patch), [patch]);
  if (files.length === 0) {
    return <Empty text="Nothing differs." />;
  }

  return (
    <div class="diff">
      <DiffTotals files={files} />
      {files.map((file, index) => (
        <FileDiff key={file.path} file={file} index={index} />
      ))}
    </div>
  );
}

export function DiffTotals({ files }: { files: FilePatch[] }) {
  const added = files.reduce((sum, file) => sum + file.added, 0);
  const removed = files.reduce((sum, file) => sum + file.removed, 0);
  return (
    <div class="diff-totals">
      <span class="muted">{count(files.length, "file")}</span>
      <Counts added={added} removed={removed} />
      <LayoutSwitch />
    </div>
  );
}
