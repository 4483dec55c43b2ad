import { useRead } from "../../api/useRead";
import { href } from "../../route";
import { Empty, Loaded, Warnings } from "../../ui/Loaded";
import { Tag, When } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";
import { Pager, paging, totalOf } from "../../ui/Pager";

interface Props {
  /** Only this task's. */
  task?: string;
  /** Returns the address of a run, in place of its own page. */
  hrefOf?: (id: string) => string;
  /** The id of the run whose log is shown. */
  current?: string;
}

/** Runs lists what workers were dispatched for, newest first. */
export function Runs({ task, hrefOf = (id) => href("run", { id }), current }: Props) {
  const part = paging("runs", 15);
  const read = useRead("dispatch.list", { task, limit: part.limit, offset: part.offset });

  return (
    <Panel title="Runs" aside={read?.ok && totalOf(read.data)}>
      <Loaded read={read}>
        {(list, warnings) => (
          <>
            <Warnings warnings={warnings} />
            {list.total === 0 && <Empty text="No worker has run yet." />}
            <Rows>
              {list.items.map((run) => (
                <Row
                  key={run.id}
                  title={
                    <a href={hrefOf(run.id)} aria-current={run.id === current || undefined}>
                      {run.title}
                    </a>
                  }
                  aside={<Tag status={run.status} />}
                  details={[run.agent, <When key="at" time={run.at} />, run.id === current && "its log is shown"]}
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
