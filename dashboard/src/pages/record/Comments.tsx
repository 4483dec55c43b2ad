import type { RecordcmdView } from "../../api/actions.gen";
import { act } from "../../api/client";
import { Decide } from "../../ui/Decide";
import { Empty } from "../../ui/Loaded";
import { When } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";
import { Markdown } from "../../ui/Markdown";
import { Pager, paging } from "../../ui/Pager";

export function Comments({ record }: { record: RecordcmdView }) {
  const { id, comments } = record;
  const isTask = record.kind === "task";
  if (!isTask && comments.length === 0) {
    return null;
  }

  // The first page has the latest, in the order in which they were written.
  const page = paging("comments", 20);
  const end = Math.max(comments.length - page.offset, 0);
  const items = comments.slice(Math.max(end - page.limit, 0), end);

  return (
    <Panel title="Comments" aside={comments.length.toLocaleString("en")}>
      {comments.length === 0 && <Empty text="There is none yet." />}
      <Rows>
        {items.map((comment) => (
          <Row
            key={`${comment.at} ${comment.body}`}
            title={comment.author}
            aside={
              <span class="muted small">
                <When time={comment.at} />
              </span>
            }
          >
            <Markdown text={comment.body} />
          </Row>
        ))}
      </Rows>
      <Pager list={{ items, total: comments.length }} paging={page} />
      {isTask && (
        <Decide
          subject={`comment ${id}`}
          seen={record.version}
          prompt="Add a comment"
          choices={[{ label: "Comment", run: (body) => act("task.comment", { id, body }) }]}
        />
      )}
    </Panel>
  );
}
