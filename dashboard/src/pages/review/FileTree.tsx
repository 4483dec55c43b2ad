import { Counts } from "../../ui/diff/FileDiff";
import type { FilePatch } from "../../ui/diff/parse";
import { Visible } from "../../ui/diff/Visible";

export function fileID(path: string): string {
  return `file-${encodeURIComponent(path)}`;
}

export function showFile(path: string): void {
  const file = document.getElementById(fileID(path));
  file?.setAttribute("open", "");
  file?.scrollIntoView();
  file?.querySelector("summary")?.focus({ preventScroll: true });
}

/** FileTree lists the files below a folder, whose path ends in a slash unless it is the root. */
export function FileTree({ files, folder = "" }: { files: FilePatch[]; folder?: string }) {
  const groups = Map.groupBy(files, (file) => /^[^/]*\/?/.exec(file.path.slice(folder.length))?.[0] ?? "");
  return (
    <ul>
      {[...groups].map(([name, inside]) => (
        <li key={name}>
          {name.endsWith("/") ? (
            <details open>
              <summary>
                <Visible text={name} />
              </summary>
              <FileTree files={inside} folder={folder + name} />
            </details>
          ) : (
            inside.map((file) => (
              <button
                key={file.path}
                type="button"
                class={file.status}
                aria-label={file.path}
                title={file.path}
                onClick={() => showFile(file.path)}
              >
                <span class="name">
                  <Visible text={name} />
                </span>
                <Counts added={file.added} removed={file.removed} />
              </button>
            ))
          )}
        </li>
      ))}
    </ul>
  );
}
