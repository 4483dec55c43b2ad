import { useEffect } from "preact/hooks";
import type { RecordcmdView } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { RecordDecision } from "../../decisions/RecordDecision";
import { href, param, recordHref } from "../../route";
import { Empty, Loaded, Warnings } from "../../ui/Loaded";
import { Tag } from "../../ui/labels";
import { Page, Panel, Split } from "../../ui/layout";
import { Markdown } from "../../ui/Markdown";
import { ReviewSummary } from "../review/ReviewSummary";
import { About } from "./About";
import { Comments } from "./Comments";
import { listOf } from "./fields";
import { History } from "./History";
import { Links } from "./Links";
import { Neighbourhood } from "./Neighbourhood";
import { Runs } from "./Runs";
import "./RecordPage.css";

export function RecordPage() {
  const id = param("id");
  const record = useRead("record.get", id ? { id } : undefined);

  const address = record?.ok ? recordHref(record.data) : undefined;
  const ownPage = record?.ok && address !== href("record", { id: record.data.id }) ? address : undefined;
  useEffect(() => {
    if (ownPage) {
      location.replace(ownPage);
    }
  }, [ownPage]);

  if (!id) {
    return <Empty text="This address names no record. Look for one under Tasks or Memory." />;
  }
  return (
    <Loaded read={ownPage ? undefined : record}>
      {(data, warnings) => <Content record={data} warnings={warnings} />}
    </Loaded>
  );
}

function Content({ record, warnings }: { record: RecordcmdView; warnings: string[] }) {
  const isTask = record.kind === "task";
  const marks = (
    <>
      <Tag status={record.status} />
      {record.stale && <Tag status="stale" />}
      {record.conflicted && <Tag status="conflict" />}
    </>
  );
  const side = (
    <>
      <About record={record} />
      {isTask && <Runs task={record.id} />}
    </>
  );

  return (
    <Page title={record.title} aside={marks}>
      <Warnings warnings={warnings} />
      <Split side={side}>
        <Panel title="Description">
          {record.body ? <Markdown text={record.body} /> : <Empty text="It has no more than its title." />}
          <RecordDecision record={record} />
        </Panel>
        {isTask && <ReviewSummary id={record.id} />}
        <Steps record={record} />
        <Links record={record} />
        {isTask && <Neighbourhood task={record} />}
        <Comments record={record} />
        <History id={record.id} />
      </Split>
    </Page>
  );
}

function Steps({ record }: { record: RecordcmdView }) {
  const steps = listOf(record.steps);
  const done = new Set(listOf(record.steps_done));
  if (steps.length === 0) {
    return null;
  }

  return (
    <Panel title="Steps" aside={`${steps.filter((step) => done.has(step)).length} of ${steps.length} done`}>
      <ol class="record-steps">
        {steps.map((step) => (
          <li key={step}>
            <label>
              <input type="checkbox" checked={done.has(step)} disabled /> {step}
            </label>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
