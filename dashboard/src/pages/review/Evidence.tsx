import type { ReviewEvidence, ReviewGuardRun, ReviewQueueRun } from "../../api/actions.gen";
import { Empty } from "../../ui/Loaded";
import { Log } from "../../ui/Log";
import { RecordLink, Tag, When } from "../../ui/labels";
import { Row, Rows } from "../../ui/layout";
import { Paths } from "./Paths";
import { QueueRun } from "./QueueRun";

export function Evidence({ evidence, queue }: { evidence?: ReviewEvidence; queue?: ReviewQueueRun }) {
  const { guards = [], tests = [] } = evidence ?? {};
  const hasRun = guards.length > 0 || Boolean(queue?.held || queue?.guards.length);
  return (
    <>
      {!hasRun && (
        <Empty text="No run of a guard is recorded for this task. `belay change seal` and the merge queue record theirs; `belay test` does not." />
      )}
      <Rows>
        {queue && <QueueRun run={queue} />}
        {guards.map((run) => (
          <Guard key={run.id} run={run} />
        ))}
        {tests.map((test) => (
          <Row
            key={test}
            title={<code>{test}</code>}
            aside={<Tag status="not run by Belay" />}
            details={["Named in a handoff"]}
          />
        ))}
      </Rows>
    </>
  );
}

function Guard({ run }: { run: ReviewGuardRun }) {
  const isCurrent = run.untested.length === 0;
  return (
    <Row
      title={run.id}
      aside={
        isCurrent ? (
          <Tag status="passed on these files" tone="good" />
        ) : (
          <Tag status="passed on other files" tone="wait" />
        )
      }
      details={[
        <code key="command">{run.command?.join(" ")}</code>,
        <RecordLink key="change" record={{ id: run.change, kind: "change" }} />,
        <When key="at" time={run.at} />,
      ]}
    >
      {!isCurrent && (
        <p class="callout wait">
          <span>
            It has not run on the present <Paths paths={run.untested} />.
          </span>
        </p>
      )}
      {run.output ? (
        <Log text={run.output} isCut={run.output_cut} />
      ) : (
        <Empty text="It printed nothing, or that is no longer kept." />
      )}
    </Row>
  );
}
