import { useState } from "preact/hooks";
import type { TimelinecmdShown } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { href, param } from "../../route";
import { Empty, Loaded, Prose, Warnings } from "../../ui/Loaded";
import { RecordLink, shortID, Tag, When } from "../../ui/labels";
import { Facts, Page, Panel, Row, Rows, Split } from "../../ui/layout";
import { Restore } from "./Restore";
import { diffBudget, StepDiff } from "./StepDiff";
import { worktreeName } from "./worktree";

export function Step() {
  const id = param("id");
  const read = useRead("timeline.show", { id, budget: diffBudget });

  return (
    <Page title={`Step ${id}`} aside={read?.ok && read.data.lost_count > 0 && <Tag status="lost" />}>
      <Loaded read={read}>
        {(step, warnings) => (
          <Split side={<About step={step} />}>
            <Warnings warnings={warnings} />
            <WayBack step={step} />
            <Panel title="What it did">
              {step.file_count === 0 && <Empty text="It changed no file." />}
              <StepDiff of={step} />
            </Panel>
          </Split>
        )}
      </Loaded>
    </Page>
  );
}

function WayBack({ step }: { step: TimelinecmdShown }) {
  const [isAsked, setIsAsked] = useState(false);
  const isLoss = step.lost_count > 0;

  return (
    <Panel title={isLoss ? "Open loss" : "Take it back"}>
      {step.said && <Prose text={step.said} />}
      {isLoss || isAsked ? (
        <Restore id={step.id} isLoss={isLoss} />
      ) : (
        <button type="button" onClick={() => setIsAsked(true)}>
          Preview a restore
        </button>
      )}
    </Panel>
  );
}

function About({ step }: { step: TimelinecmdShown }) {
  const facts = {
    Agent: <a href={href("timeline", { agent: step.agent })}>{step.agent}</a>,
    Certainty: step.certainty,
    When: <When time={step.at} />,
    With: step.via && <code>{step.via}</code>,
    Worktree: worktreeName(step.worktree),
    Tasks: step.tasks?.map((id) => (
      <div key={id}>
        <RecordLink record={{ id }} />
      </div>
    )),
    Change: step.change && <RecordLink record={{ id: step.change, kind: "change" }} />,
    HEAD: step.head?.map((move) => `${shortID(move.from)} to ${shortID(move.to)} ${move.branch ?? ""}`).join(", "),
    Dropped: step.dropped?.map(shortID).join(", "),
    Removed: step.removed,
  };

  return (
    <>
      <Panel title="About">
        <Facts facts={facts} />
        {step.via.endsWith("…") && <Empty text={`\`belay timeline show ${step.id}\` has the whole command.`} />}
      </Panel>
      <Panel title="Files" aside={step.file_count}>
        <Rows>
          {step.files.map((path) => (
            <Row key={path} title={step.here ? <a href={href("file", { path })}>{path}</a> : path} />
          ))}
        </Rows>
        {step.file_count > step.files.length && <Empty text={`And ${step.file_count - step.files.length} more.`} />}
      </Panel>
    </>
  );
}
