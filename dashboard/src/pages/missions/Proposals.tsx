import { useRead } from "../../api/useRead";
import { Empty, Loaded } from "../../ui/Loaded";
import { RecordLink, Tag, When } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";
import { Pager, paging, totalOf } from "../../ui/Pager";

/** Proposals lists those that wait. Each is decided on its own page, which shows what it would change. */
export function Proposals() {
  const part = paging("proposals", 10);
  const read = useRead("proposal.list", { limit: part.limit, offset: part.offset });

  return (
    <Panel title="Proposals" aside={read?.ok && totalOf(read.data)}>
      <Loaded read={read}>
        {(list) => (
          <>
            {list.total === 0 && <Empty text="No plan, role or skill waits." />}
            <Rows>
              {list.items.map((p) => (
                <Row
                  key={p.id}
                  title={<RecordLink record={p} />}
                  aside={<Tag status={p.status} />}
                  details={[p.from, <When key="at" time={p.at} />, p.why]}
                />
              ))}
            </Rows>
            <Pager list={list} paging={part} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
