import type { ComponentChildren } from "preact";
import type { RecordcmdView, RecordItem, ReportNeed } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { listOf } from "../../decisions/fields";
import { RecordDecision } from "../../decisions/RecordDecision";
import { href } from "../../route";
import { Loaded } from "../../ui/Loaded";
import { Log } from "../../ui/Log";
import { count, RecordLink, Tag, type Tone, When } from "../../ui/labels";
import { Row } from "../../ui/layout";
import { Markdown } from "../../ui/Markdown";

/** The most characters that a record may have, to be decided in the list. */
const maxInPlace = 2000;

const maxHeldBackShown = 3;

const troubles = ["untrusted", "stopped", "held", "failed", "blocked", "conflict"];

export function NeedRow({ need }: { need: ReportNeed }) {
  const tone: Tone = troubles.includes(need.kind) ? "bad" : "wait";
  const tag = <Tag status={need.kind} tone={need.kind === "passed" ? "good" : tone} />;
  const { id, title, kind } = need;
  if (id && ["request", "note", "conflict"].includes(kind)) {
    return <RecordNeed id={id} title={title} tag={tag} />;
  }

  const isForVerdict = kind === "review" || kind === "passed";
  const address = id && href(isForVerdict ? "review" : "record", { id });
  const needsCommandLine = kind !== "review" && kind !== "proposal";
  return (
    <Row title={address ? <a href={address}>{title}</a> : title} aside={tag}>
      {need.why && <div class="muted">{need.why}</div>}
      <HeldBack tasks={need.holds_back ?? []} />
      {need.evidence && <Log text={need.evidence} />}
      <div class="now-next">
        {(isForVerdict || kind === "proposal") && (
          <a class="button" href={address}>
            {isForVerdict ? "Review" : "Read and decide"}
          </a>
        )}
        {needsCommandLine && need.commands.map((command) => <code key={command}>{command}</code>)}
      </div>
    </Row>
  );
}

function HeldBack({ tasks }: { tasks: RecordItem[] }) {
  if (tasks.length === 0) {
    return null;
  }
  const links = tasks.slice(0, maxHeldBackShown).map((task) => <RecordLink key={task.id} record={task} />);
  const more = tasks.length - links.length;
  return (
    <div class="muted small">
      Holds back {links.flatMap((link) => [", ", link]).slice(1)}
      {more > 0 && ` and ${count(more, "other")}`}
    </div>
  );
}

/** All that RecordNeed shows is from one reply, whose version goes with the decision. */
function RecordNeed({ id, title, tag }: { id: string; title: string; tag: ComponentChildren }) {
  const read = useRead("record.get", { id });
  const record = read?.ok ? read.data : undefined;
  const details = record && [
    record.kind !== "request" && record.kind,
    record.author,
    <When key="at" time={record.created_at} />,
    listOf(record, "paths").join(", "),
  ];

  return (
    <Row title={<RecordLink record={record ?? { id, title }} />} aside={tag} details={details}>
      <Loaded read={read}>{(shown) => <InPlace record={shown} />}</Loaded>
    </Row>
  );
}

function InPlace({ record }: { record: RecordcmdView }) {
  const sides = record.conflicts.flatMap((conflict) => conflict.values.map((side) => side.value));
  const fits = [record.body, ...sides].join("").length <= maxInPlace && record.comments.length === 0;
  if (!fits) {
    return (
      <div class="now-next">
        <a class="button" href={href("record", { id: record.id })}>
          Read and decide
        </a>
      </div>
    );
  }
  return (
    <>
      {record.body && <Markdown text={record.body} />}
      <RecordDecision record={record} />
    </>
  );
}
