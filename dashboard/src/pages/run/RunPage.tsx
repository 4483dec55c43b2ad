import type { DispatchShownAssignment } from "../../api/actions.gen";
import { param } from "../../route";
import { Loaded, Warnings } from "../../ui/Loaded";
import { Log } from "../../ui/Log";
import { RecordLink, shortID, spaced, Tag, When } from "../../ui/labels";
import { Facts, Page, Panel, Row, Rows, Split } from "../../ui/layout";
import { RunLog, useRun } from "./RunLog";

export function RunPage() {
  const read = useRun(param("id"));
  const run = read?.ok ? read.data : undefined;

  return (
    <Page title={run?.title ?? "Run"} aside={run && <Tag status={run.status} />}>
      <Loaded read={read}>
        {(run, warnings) => (
          <>
            <Warnings warnings={warnings} />
            <Split side={<About run={run} />}>
              {run.summary && (
                <Panel title="Outcome">
                  <Log text={run.summary} />
                </Panel>
              )}
              <Panel title="Log" aside={run.agent}>
                <RunLog run={run} />
              </Panel>
            </Split>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function About({ run }: { run: DispatchShownAssignment }) {
  const { usage } = run;
  return (
    <>
      <Panel title="About">
        <Facts
          facts={{
            ID: <code>{shortID(run.id)}</code>,
            Task: run.task && <RecordLink record={{ id: run.task }} />,
            Intent: run.intent,
            Worker: run.worker,
            Agent: run.agent,
            Model: run.model,
            Attempt: run.attempt,
            When: <When time={run.at} />,
            Cause: run.cause && spaced(run.cause),
            Tokens:
              usage && `${usage.input_tokens.toLocaleString("en")} in, ${usage.output_tokens.toLocaleString("en")} out`,
            Worktree: run.worktree && <code>{run.worktree}</code>,
          }}
        />
      </Panel>
      {run.events.length > 0 && (
        <Panel title="Events">
          <Rows>
            {run.events.map((event) => (
              <Row key={event.at + event.body} title={<When time={event.at} />} details={[event.body]} />
            ))}
          </Rows>
        </Panel>
      )}
    </>
  );
}
