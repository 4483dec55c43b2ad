import type { RecordcmdWrite } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { Loaded } from "../../ui/Loaded";
import { count, spaced, When } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";
import { Pager, paging, totalOf } from "../../ui/Pager";
import { TextChange } from "./TextChange";

/** A longer value is folded away, and so are more writes. */
const longestShown = 120;
const mostShown = 5;

export function History({ id }: { id: string }) {
  const page = paging("history", 20);
  const history = useRead("record.history", { id, was: true, limit: page.limit, offset: page.offset });
  return (
    <Panel title="History" aside={history?.ok && totalOf(history.data)}>
      <Loaded read={history}>
        {(list) => (
          <>
            <Rows>
              {list.items.map((event) => (
                <Row
                  key={event.op}
                  title={`${event.author} · ${event.action}`}
                  aside={
                    <span class="muted small">
                      <When time={event.at} />
                    </span>
                  }
                  details={[event.harness, event.model]}
                >
                  <Writes writes={event.writes} />
                </Row>
              ))}
            </Rows>
            <Pager list={list} paging={page} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Writes({ writes }: { writes: RecordcmdWrite[] }) {
  const all = writes.map((write) => <Write key={`${write.field} ${write.value}`} write={write} />);
  if (writes.length <= mostShown || writes.some((write) => write.was)) {
    return <>{all}</>;
  }
  return (
    <details>
      <summary class="muted small">{count(writes.length, "value")}</summary>
      {all}
    </details>
  );
}

function Write({ write: { field, value, was } }: { write: RecordcmdWrite }) {
  const name = <span class="muted">{spaced(field)}</span>;
  if (was) {
    return (
      <div class="small">
        {name}
        {was.map((before) => (
          <TextChange key={before} before={before} after={value} />
        ))}
      </div>
    );
  }

  if (value.length > longestShown) {
    return (
      <details class="small">
        <summary>{name}</summary>
        <pre class="text-change">{value}</pre>
      </details>
    );
  }
  return (
    <div class="small">
      {name} {value || <i>cleared</i>}
    </div>
  );
}
