import { useRead } from "../../api/useRead";
import { href } from "../../route";
import { Loaded } from "../../ui/Loaded";
import { Tag, When } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";
import { Pager, paging, totalOf } from "../../ui/Pager";

/** Runs lists the workers that a task was dispatched to. Most tasks have none. */
export function Runs({ task }: { task: string }) {
  const page = paging("runs", 10);
  const runs = useRead("dispatch.list", { task, limit: page.limit, offset: page.offset });
  if (runs === undefined || (runs.ok && runs.data.total === 0)) {
    return null;
  }

  return (
    <Panel title="Runs" aside={runs.ok && totalOf(runs.data)}>
      <Loaded read={runs}>
        {(list) => (
          <>
            <Rows>
              {list.items.map((run) => (
                <Row
                  key={run.id}
                  title={<a href={href("run", { id: run.id })}>{run.agent}</a>}
                  aside={<Tag status={run.status} />}
                  details={[run.intent, <When key="at" time={run.at} />]}
                />
              ))}
            </Rows>
            <Pager list={list} paging={page} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
