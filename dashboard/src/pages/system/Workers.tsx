import type { DispatchListedWorker, PausePause } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { Loaded } from "../../ui/Loaded";
import { Tag, When } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";
import { Pager, paging, totalOf } from "../../ui/Pager";
import { Advice } from "./Advice";

export function Workers({ pauses }: { pauses: PausePause[] }) {
  const part = paging("workers", 20);
  const read = useRead("dispatch.workers", { limit: part.limit, offset: part.offset });

  return (
    <Panel title="Workers" aside={read?.ok && totalOf(read.data)}>
      <Loaded read={read}>
        {(list) => (
          <>
            <Rows>
              {pauses.map((pause) => (
                <Pause key={`pause ${pause.kind}`} pause={pause} />
              ))}
              {list.items.map((worker) => (
                <Worker key={worker.name} worker={worker} isPaused={pauses.some(({ kind }) => kind === worker.kind)} />
              ))}
            </Rows>
            <Pager list={list} paging={part} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Pause({ pause }: { pause: PausePause }) {
  return (
    <Row
      title={`${pause.kind} is at its usage limit`}
      aside={<Tag status="paused" tone="wait" />}
      details={[
        ["began ", <When key="since" time={pause.since} />],
        `until ${new Date(pause.until).toLocaleString()}`,
        pause.reason,
      ]}
    >
      <Advice text="It gets no work until then. `belay dispatch reroute` gives a run to another worker." />
    </Row>
  );
}

function Worker({ worker, isPaused }: { worker: DispatchListedWorker; isPaused: boolean }) {
  const details = [worker.origin, worker.model];
  if (!worker.trusted) {
    return (
      <Row title={worker.name} aside={<Tag status="not trusted" tone="wait" />} details={details}>
        <Advice text="Nobody has approved its command on this machine. `belay trust` shows it, and asks." />
      </Row>
    );
  }
  if (!worker.installed) {
    const hint = `to use it, put ${worker.command?.[0] ?? worker.name} on PATH`;
    return <Row title={worker.name} aside={<Tag status="not installed" />} details={[...details, hint]} />;
  }
  const state = isPaused ? <Tag status="paused" tone="wait" /> : <Tag status="ready" />;
  return <Row title={worker.name} aside={state} details={details} />;
}
