import type { CheckResult, GateShownChange } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { param } from "../../route";
import { Empty, Loaded, Warnings } from "../../ui/Loaded";
import { Log } from "../../ui/Log";
import { RecordLink, Tag, When } from "../../ui/labels";
import { Facts, Page, Panel, Row, Rows, Split } from "../../ui/layout";
import { Markdown } from "../../ui/Markdown";
import { diffBudget, StepDiff } from "../timeline/StepDiff";
import { worktreeName } from "../timeline/worktree";

export function Change() {
  const read = useRead("change.show", { digest: param("id"), budget: diffBudget });
  const shown = read?.ok ? read.data : undefined;

  return (
    <Page title={shown?.title ?? "Change"} aside={shown && <Tag status={shown.status} />}>
      <Loaded read={read}>
        {(change, warnings) => (
          <Split side={<About change={change} />}>
            <Warnings warnings={warnings} />
            <Checks checks={change.checks ?? []} />
            <Panel title="Diff">
              <StepDiff of={change} />
            </Panel>
          </Split>
        )}
      </Loaded>
    </Page>
  );
}

function About({ change }: { change: GateShownChange }) {
  const facts = {
    By: change.agent,
    When: <When time={change.at} />,
    Task: change.task && <RecordLink record={{ id: change.task }} />,
    Files: change.file_count,
    Worktree: worktreeName(change.worktree),
    Digest: <code title={change.digest}>{change.digest.slice(0, 16)}</code>,
  };
  return (
    <Panel title="About">
      <Facts facts={facts} />
      {change.intent !== change.title && <Markdown text={change.intent} />}
    </Panel>
  );
}

function Checks({ checks }: { checks: CheckResult[] }) {
  return (
    <Panel title="Checks" aside={checks.length}>
      {checks.length === 0 && <Empty text="No check applied." />}
      <Rows>
        {checks.map(({ id, kind, command, output }) => (
          <Row key={id} title={id} aside={<Tag status="passed" />} details={[command?.join(" ") ?? kind]}>
            {output && <Log text={output} />}
          </Row>
        ))}
      </Rows>
    </Panel>
  );
}
