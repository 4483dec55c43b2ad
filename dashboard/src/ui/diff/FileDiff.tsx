import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { languageOf } from "../highlight";
import { Tag } from "../labels";
import { Lazy } from "./Lazy";
import { type Annotations, Lines } from "./Lines";
import { isSideBySide } from "./layout";
import type { FilePatch } from "./parse";
import { type Row, rowsOf } from "./rows";
import { Visible } from "./Visible";
import "./Diff.css";

const rowsInBlock = 150;
const rowHeight = 20;

/** So many files at the top are drawn without waiting to be scrolled to. */
const eagerFiles = 8;

const specialModes: Record<string, string> = { 100755: "executable", 120000: "symlink", 160000: "submodule" };

interface Props extends Annotations {
  file: FilePatch;
  /** Its place among the files that are shown. */
  index: number;
  id?: string;
  children?: ComponentChildren;
}

export function FileDiff({ file, index, id, children, ...annotations }: Props) {
  const isPaired = isSideBySide() && file.status === "changed";
  const blocks = useMemo(() => blocksOf(rowsOf(file.lines, isPaired)), [file, isPaired]);
  const newKind = specialModes[file.newMode ?? ""];

  return (
    <details class="diff-file" id={id} data-path={file.path} open>
      <summary>
        <span class="path">
          <Visible text={file.renamedFrom ? `${file.renamedFrom} → ${file.path}` : file.path} />
        </span>
        {file.renamedFrom && <Tag status="renamed" />}
        {file.status !== "changed" && <Tag status={file.status} tone={file.status === "new" ? "good" : "bad"} />}
        {newKind && <Tag status={newKind} tone="wait" />}
        {file.oldMode && <Tag status={`mode ${file.oldMode} → ${file.newMode}`} tone="wait" />}
        <Counts added={file.added} removed={file.removed} />
      </summary>
      {children}
      {blocks.map(({ start, rows }) => (
        <Lazy key={start} height={rows.length * rowHeight} isEager={start === 0 && index < eagerFiles}>
          <Lines rows={rows} language={languageOf(file.path)} isSideBySide={isPaired} {...annotations} />
        </Lazy>
      ))}
      {file.remarks.length > 0 && (
        <p class="remark">
          <Visible text={file.remarks.join(" ")} />
        </p>
      )}
      {blocks.length === 0 && file.remarks.length === 0 && (
        <p class="remark">{file.status === "changed" ? "No line has changed." : "The file is empty."}</p>
      )}
    </details>
  );
}

export function Counts({ added, removed }: { added: number; removed: number }) {
  return (
    <span class="diff-counts">
      {added > 0 && <span class="good">+{added.toLocaleString("en")}</span>}
      {removed > 0 && <span class="bad">−{removed.toLocaleString("en")}</span>}
    </span>
  );
}

function blocksOf(rows: Row[]): { start: number; rows: Row[] }[] {
  const blocks = [];
  for (let start = 0; start < rows.length; start += rowsInBlock) {
    blocks.push({ start, rows: rows.slice(start, start + rowsInBlock) });
  }
  return blocks;
}
