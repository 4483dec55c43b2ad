import type { GateReason } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { href } from "../../route";
import { Loaded, Warnings } from "../../ui/Loaded";
import { RecordLink, shortID, spaced, Tag, When } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";
import { Pager, paging, totalOf } from "../../ui/Pager";

/** Why lists the changes, steps and commits behind a file, FILE:LINE or FILE#SYMBOL. */
export function Why({ path }: { path: string }) {
  const page = paging("offset", 20);
  const read = useRead("why", { path, limit: page.limit, offset: page.offset });
  const [, file = path, line] = /^(.+):(\d+)$/.exec(path) ?? [];

  const aside = read?.ok && (
    <>
      <a href={href("file", { path: file, line })}>Lines by owner</a> · {totalOf(read.data)}
    </>
  );
  return (
    <Panel title={`Why ${path}`} aside={aside}>
      <Loaded read={read}>
        {(list, warnings) => (
          <>
            <Warnings warnings={warnings} />
            <Rows>
              {list.items.map((reason) => (
                <Reason key={reason.id} reason={reason} />
              ))}
            </Rows>
            <Pager list={list} paging={page} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Reason({ reason }: { reason: GateReason }) {
  const { id, kind, title, task, review } = reason;
  const details = [
    kind,
    reason.agent,
    <When key="at" time={reason.at} />,
    reason.commit && `commit ${shortID(reason.commit)} ${reason.commit_title ?? ""}`,
    task && <RecordLink record={{ id: task, title: reason.task_title }} />,
    review && <RecordLink record={{ id: review.id, title: `${spaced(review.status)} by ${review.by}` }} />,
  ];

  return (
    <Row
      title={kind === "commit" ? title : <a href={href(kind, { id })}>{title}</a>}
      aside={<Tag status={reason.certainty ?? reason.status} />}
      details={details}
    >
      {reason.notes.map((note) => (
        <div key={note.id} class="small">
          <span class="muted">{note.kind}</span> <RecordLink record={note} />
        </div>
      ))}
    </Row>
  );
}
