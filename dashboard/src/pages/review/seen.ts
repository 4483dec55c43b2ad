// A verdict is on the files that the person saw. This keeps which those were, through navigation and reloads.
import { useState } from "preact/hooks";
import type { ReviewFile } from "../../api/actions.gen";

export interface Seen {
  digest: string;
  files: ReviewFile[];
  /** The round that the person has given a verdict on. The next one starts afresh. */
  judgedRound?: string;
  /** The files at the person's verdict before this round. */
  judgedBefore?: ReviewFile[];
}

export function useSeen(task: string): [Seen | undefined, (seen: Seen) => void] {
  const key = `seen ${task}`;
  const [seen, setSeen] = useState<Seen | undefined>(
    () => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined,
  );

  function keep(next: Seen): void {
    setSeen(next);
    try {
      sessionStorage.setItem(key, JSON.stringify(next));
    } catch {
      // With no room for the files, the digest still guards the verdict, and every file counts as changed.
      sessionStorage.setItem(key, JSON.stringify({ ...next, files: [], judgedBefore: undefined }));
    }
  }
  return [seen, keep];
}

/** Returns the files that are no longer as they were seen, in their versions of then. */
export function outdated(then: ReviewFile[], now: ReviewFile[]): ReviewFile[] {
  const thenByPath = new Map(then.map((file) => [file.path, file]));
  const nowByPath = new Map(now.map((file) => [file.path, file]));

  return [...new Set([...nowByPath.keys(), ...thenByPath.keys()])].flatMap((path) => {
    const before = thenByPath.get(path);
    const after = nowByPath.get(path);
    const isSame = before?.sha256 === after?.sha256 && before?.mode === after?.mode;
    return isSame ? [] : [before ?? { path, sha256: "" }];
  });
}
