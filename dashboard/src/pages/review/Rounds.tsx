import type { ReviewComment, ReviewSheet } from "../../api/actions.gen";
import { Visible } from "../../ui/diff/Visible";
import { Empty } from "../../ui/Loaded";
import { RecordLink, Tag, toneOf, When } from "../../ui/labels";
import { Row, Rows } from "../../ui/layout";
import { Markdown } from "../../ui/Markdown";

export function Rounds({ sheet }: { sheet: ReviewSheet }) {
  if (sheet.rounds.length === 0) {
    return <Empty text="It has had no round yet." />;
  }

  return (
    <Rows>
      {sheet.more_rounds && <li class="muted">These are the last {sheet.rounds.length} rounds.</li>}
      {sheet.rounds.map((round) => {
        const repeatsSummary = round.status === "submitted" && round.note === sheet.summary;
        return (
          <Row
            key={round.id}
            title={<RecordLink record={{ id: round.id, title: round.by }} />}
            aside={
              <Tag status={round.status} tone={round.status === "changes_requested" ? "wait" : toneOf(round.status)} />
            }
            details={[round.person ? "a person" : round.model, <When key="at" time={round.at} />, round.reason]}
          >
            {round.note && !repeatsSummary && <Markdown text={round.note} />}
            <Comments comments={round.comments ?? []} />
          </Row>
        );
      })}
    </Rows>
  );
}

export function Comments({ comments }: { comments: ReviewComment[] }) {
  return comments.map((comment) => (
    <div key={JSON.stringify(comment)} class="review-comment">
      <Quoted comment={comment} />
      <Markdown text={comment.body} />
    </div>
  ));
}

/** Quoted shows the line that a comment is on. */
export function Quoted({ comment }: { comment: ReviewComment }) {
  return (
    <div class="review-quoted">
      <strong>
        <Visible text={`${comment.path}:${comment.line}${comment.removed ? " (removed)" : ""}`} />
      </strong>{" "}
      <Visible text={comment.quote ?? ""} />
    </div>
  );
}
