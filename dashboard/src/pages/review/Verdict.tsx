import type { ReviewSheet } from "../../api/actions.gen";
import { act, type Input } from "../../api/client";
import { type Choice, Decide } from "../../ui/Decide";
import type { FilePatch } from "../../ui/diff/parse";
import { count } from "../../ui/labels";
import { Draft } from "./Draft";
import { type Drafts, isInDiff, placeOf } from "./drafts";
import { showFile } from "./FileTree";
import { Paths } from "./Paths";
import { Quoted } from "./Rounds";

type Ruling = Input<"task.review">["verdict"];

interface Props {
  sheet: ReviewSheet;
  /** That of the files which the person saw. */
  digest: string;
  /** The files that have changed since then. */
  unseen: string[];
  patches: FilePatch[];
  drafts: Drafts;
  onJudged: () => void;
}

export function Verdict({ sheet, digest, unseen, patches, drafts, onJudged }: Props) {
  const { id } = sheet;
  const comments = drafts.written();
  const needsNewPass = sheet.changed.length > 0 && digest === sheet.digest;

  async function judge(verdict: Ruling, note: string) {
    const sent = drafts.written();
    const reply = await act("task.review", { id, verdict, note, digest, comments: sent });
    if (reply.ok) {
      drafts.remove(drafts.all.value.filter((draft) => sent.includes(draft) || draft.body.trim() === ""));
      onJudged();
    }
    return reply;
  }

  async function passAndAccept(note: string) {
    const passed = await act("task.review", { id, verdict: "pass", digest });
    return passed.ok ? judge("accept", note) : passed;
  }

  const accept: Choice = needsNewPass
    ? { label: "Pass anew and accept", tone: "primary", run: passAndAccept }
    : { label: "Accept", tone: "primary", run: (note) => judge("accept", note) };
  const verdicts: Choice[] = [
    accept,
    { label: "Request changes", run: (note) => judge("request_changes", note) },
    { label: "Reject", tone: "danger", run: (note) => judge("reject", note) },
  ];
  const waive: Choice = {
    label: "Close without a review",
    run: (reason) => act("task.attest", { id, reason, digest }),
  };

  return (
    <div class="review-verdict">
      {sheet.barred && <p class="callout wait">You cannot give a verdict: {sheet.barred}.</p>}
      <Decide
        subject={`verdict on ${id}`}
        seen={`${digest} ${sheet.rounds.at(-1)?.id}`}
        prompt={sheet.barred ? "Why it needs no review" : "What you found"}
        choices={sheet.barred ? [waive] : verdicts}
        explain={(error) => (error.code === "stale" ? <Refusal isBehind={digest !== sheet.digest} /> : undefined)}
      />
      {unseen.length > 0 && (
        <p class="callout wait" role="status">
          <span>
            Changed since you looked: <Paths paths={unseen} />. Read those changes and mark them as read, before you
            give a verdict.
          </span>
        </p>
      )}
      <p class="muted small">
        {comments.length > 0
          ? `Any verdict sends your ${count(comments.length, "comment")} to the authors.`
          : "Choose a line's number to comment on it."}
      </p>
      {drafts.all.value.map((draft) => (
        <div key={placeOf(draft)} class="review-comment">
          <Quoted comment={draft} />
          {isInDiff(draft, patches) ? (
            <button type="button" onClick={() => show(drafts, draft.path, placeOf(draft))}>
              {draft.body.trim() || "Nothing yet"}
            </button>
          ) : (
            <>
              <p class="muted small">That line has changed or moved since.</p>
              <Draft drafts={drafts} place={placeOf(draft)} />
            </>
          )}
        </div>
      ))}
    </div>
  );
}

function Refusal({ isBehind }: { isBehind: boolean }) {
  return (
    <p class={isBehind ? "callout bad" : "callout"} role="alert">
      Your verdict was refused, since the files had changed after you looked.
    </p>
  );
}

function show(drafts: Drafts, path: string, place: string): void {
  showFile(path);
  drafts.wanted.value = place;
}
