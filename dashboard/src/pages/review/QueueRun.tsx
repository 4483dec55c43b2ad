import type { ReviewQueueRun } from "../../api/actions.gen";
import { Prose } from "../../ui/Loaded";
import { Log } from "../../ui/Log";
import { Tag } from "../../ui/labels";
import { Row } from "../../ui/layout";

/** QueueRun is some Rows: what the merge queue found of a task, on top of the work ahead of it. */
export function QueueRun({ run }: { run: ReviewQueueRun }) {
  if (run.held) {
    return (
      <Row title="The merge queue could not take it" aside={<Tag status="held" tone="bad" />}>
        <Prose text={run.held} />
        {run.output && <Log text={run.output} />}
      </Row>
    );
  }

  return run.guards.map((guard) => (
    <Row
      key={guard.id}
      title={guard.id}
      aside={
        run.outdated ? (
          <Tag status="passed on other files" tone="wait" />
        ) : (
          <Tag status="passed on these files" tone="good" />
        )
      }
      details={[
        <code key="command">{guard.command?.join(" ")}</code>,
        run.in_batch ? "in the merge queue, together with later tasks" : "in the merge queue",
      ]}
    >
      {guard.output && <Log text={guard.output} isCut={guard.output_cut} />}
    </Row>
  ));
}
