// The panels that show the lists and figures of `status`.
import type { ComponentChildren } from "preact";
import type { PausePause, ReportSpending, ReportStatus } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { Empty, Loaded } from "../../ui/Loaded";
import { count, RecordLink, shortID, Tag, When } from "../../ui/labels";
import { Facts, Panel, Row, Rows } from "../../ui/layout";
import { Pager, paging } from "../../ui/Pager";

export const pageSize = 10;

interface Props {
  /** The reply that has the first page of each list. */
  first: ReportStatus;
}

const testing: Record<string, string> = {
  alone: "guards passed",
  in_batch: "guards passed in a batch",
  no_guard: "no guard applies",
};

export function MergeQueue({ first }: Props) {
  return (
    <List first={first} name="queue" title="Merge queue" empty="Nothing waits to land.">
      {({ queue }) =>
        queue.items.map((task) => (
          <Row
            key={task.id}
            title={<RecordLink record={task} />}
            details={[`${shortID(task.commit)} for ${task.onto}`, testing[task.tested] ?? "not tested yet"]}
          />
        ))
      }
    </List>
  );
}

export function Running({ first }: Props) {
  return (
    <List first={first} name="running" title="Running" empty="No worker or mission runs.">
      {({ running }) =>
        running.items.map(({ id, title, doing, worker, agent, since }) => (
          <Row
            key={`${id} ${agent} ${since}`}
            title={id ? <RecordLink record={{ id, title }} /> : title}
            details={[doing, agent ?? worker, <When key="since" time={since} />]}
          />
        ))
      }
    </List>
  );
}

export function Landed({ first }: Props) {
  return (
    <List first={first} name="landed" title="Landed in 24 hours" empty="Nothing has landed.">
      {({ landed }) =>
        landed.items.map((task) => (
          <Row
            key={`${task.id} ${task.at}`}
            title={<RecordLink record={task} />}
            details={[task.commit && `${shortID(task.commit)} on ${task.onto}`, <When key="at" time={task.at} />]}
          />
        ))
      }
    </List>
  );
}

interface ListProps extends Props {
  name: "queue" | "running" | "landed";
  title: string;
  empty: string;
  children: (status: ReportStatus) => ComponentChildren;
}

function List({ first, name, title, empty, children }: ListProps) {
  const page = paging(name, pageSize);
  const isFirst = page.offset === 0;
  const later = useRead("status", isFirst ? undefined : { limit: page.limit, offset: page.offset });

  return (
    <Panel title={title} aside={first[name].total}>
      <Loaded read={isFirst ? { ok: true, data: first } : later}>
        {(status) => (
          <>
            {status[name].total === 0 ? <Empty text={empty} /> : <Rows>{children(status)}</Rows>}
            <Pager list={status[name]} paging={page} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

export function Paused({ pauses }: { pauses: PausePause[] }) {
  if (pauses.length === 0) {
    return null;
  }
  return (
    <Panel title="Paused workers" aside={pauses.length}>
      <Rows>
        {pauses.map(({ kind, reason, until }) => (
          <Row key={kind} title={kind} aside={<Tag status="paused" tone="wait" />} details={[reason]}>
            Goes on <When time={until} />
          </Row>
        ))}
      </Rows>
    </Panel>
  );
}

export function Cost({ spent: { runs, usage, cost, unpriced_runs: unpriced } }: { spent: ReportSpending }) {
  const facts = {
    Cost: Number(cost) > 0 ? <strong>{cost}</strong> : "",
    "Tokens in": usage.input_tokens?.toLocaleString("en"),
    "Tokens out": usage.output_tokens?.toLocaleString("en"),
    "No price": unpriced > 0 ? count(unpriced, "run") : "",
  };
  return (
    <Panel title="Cost in 24 hours" aside={count(runs, "run")}>
      {runs === 0 ? <Empty text="No worker has finished a run." /> : <Facts facts={facts} />}
    </Panel>
  );
}
