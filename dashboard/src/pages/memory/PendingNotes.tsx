import { useRead } from "../../api/useRead";
import { RecordDecision } from "../../decisions/RecordDecision";
import { Empty, Loaded } from "../../ui/Loaded";
import { RecordLink } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";
import { Markdown } from "../../ui/Markdown";
import { Pager, paging, totalOf } from "../../ui/Pager";

export function PendingNotes() {
  const page = paging("pending", 5);
  const pending = useRead("memory.pending", { limit: page.limit, offset: page.offset });
  return (
    <Panel title="Waiting to be let in" aside={pending?.ok && totalOf(pending.data)}>
      <Loaded read={pending}>
        {(list) => (
          <>
            {list.total === 0 && <Empty text="No note waits." />}
            <Rows>
              {list.items.map((note) => (
                <PendingNote key={note.id} id={note.id} />
              ))}
            </Rows>
            <Pager list={list} paging={page} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

/** All that is shown comes from one reply, whose version the decision sends. */
function PendingNote({ id }: { id: string }) {
  return (
    <Loaded read={useRead("record.get", { id })}>
      {(note) => (
        <Row title={<RecordLink record={note} />} details={[note.kind, note.author]}>
          <Markdown text={note.body} />
          <RecordDecision record={note} />
        </Row>
      )}
    </Loaded>
  );
}
