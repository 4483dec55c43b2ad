import { useEffect, useState } from "preact/hooks";
import type { ReviewEvidence, ReviewFile, ReviewSheet } from "../../api/actions.gen";
import { type Reply, read } from "../../api/client";
import { revision } from "../../api/live";
import type { Read } from "../../api/useRead";
import { dropRedraw, redraw } from "../../steady";
import { emptyPatch, type FilePatch, parsePatch } from "../../ui/diff/parse";

/** So many seen files fit into one address. */
const seenInRead = 40;

/** Diffs are all of one digest. */
export interface Diffs {
  digest: string;
  files: ReviewFile[];
  patches: FilePatch[];
  evidence?: ReviewEvidence;
}

/**
 * Returns all pages of a task's diff or, given seen files, how those have changed. When the digest moves on, the diffs
 * of the old one stay until the new ones are whole.
 */
export function useDiffs(sheet: ReviewSheet, seen?: ReviewFile[]): Read<Diffs> {
  const [shown, setShown] = useState<Reply<Diffs>>();
  const [retries, setRetries] = useState(0);
  const round = sheet.rounds.at(-1)?.id;

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new round may have new evidence
  useEffect(() => {
    const reading = { isStopped: false, unsubscribe: () => {} };
    readAll(sheet.id, sheet.digest, seen).then((reply) => {
      if (reading.isStopped) {
        return;
      }
      if (reply.ok || reply.error.code !== "stale") {
        redraw(reading, () => setShown(reply));
      }
      if (!reply.ok) {
        const failedAt = revision.peek();
        reading.unsubscribe = revision.subscribe((now) => now > failedAt && setRetries(retries + 1));
      }
    });

    return () => {
      reading.isStopped = true;
      reading.unsubscribe();
      dropRedraw(reading);
    };
  }, [sheet.id, sheet.digest, JSON.stringify(seen), round, retries]);

  return shown;
}

async function readAll(id: string, digest: string, seen?: ReviewFile[]): Promise<Reply<Diffs>> {
  const all: Diffs = { digest, files: [], patches: [] };
  let offset = 0;
  do {
    const part = seen
      ?.slice(offset, offset + seenInRead)
      .map((file) => ({ ...file, sha256: file.sha256 || undefined }));
    const reply = await read("task.diff", part ? { id, digest, seen: part } : { id, digest, offset });
    if (!reply.ok) {
      return reply;
    }

    all.files = reply.data.files;
    all.evidence ??= reply.data.evidence;
    for (const { path, patch, gap } of reply.data.diffs) {
      const parsed = parsePatch(patch)[0] ?? emptyPatch(path);
      all.patches.push({ ...parsed, path, remarks: gap ? [...parsed.remarks, gap] : parsed.remarks });
    }

    if (seen) {
      offset = offset + seenInRead < seen.length ? offset + seenInRead : 0;
    } else {
      offset = reply.data.next ?? 0;
    }
  } while (offset > 0);
  return { ok: true, data: all };
}
