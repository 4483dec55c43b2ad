import type { MemoryHealthReport } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { href } from "../../route";
import { Empty, Loaded } from "../../ui/Loaded";
import { count, RecordLink, Tag } from "../../ui/labels";
import { Page, Panel, Row, Rows } from "../../ui/layout";
import { Pager, paging } from "../../ui/Pager";

const problems = ["stale", "contradicted", "orphaned", "expired"] as const;

const advice = {
  stale: "Its code has changed. Confirm it, or supersede it.",
  contradicted: "Supersede one of the two, or unlink them.",
  orphaned: "Its files are gone. Give it its new paths, or archive it.",
  expired: "Archive it, or give it a later date.",
};

/** Checking a note reads its files, so the summary looks only at the latest. */
const summarised = { latest: 100, limit: 5 };

export function HealthSummary() {
  const health = useRead("memory.health", summarised);
  return (
    <Panel title="Health" aside={health?.ok && `of the latest ${count(health.data.notes, "note")}`}>
      <Loaded read={health}>{(report) => <Problems report={report} />}</Loaded>
      <a href={href("health")}>Check every note</a>
    </Panel>
  );
}

export function Health() {
  const page = paging();
  const health = useRead("memory.health", { limit: page.limit, offset: page.offset }, { once: true });
  return (
    <Page title="Health of all notes">
      <Panel title="Checked" aside={health?.ok && count(health.data.notes, "note")}>
        <Loaded read={health}>
          {(report) => {
            const longest = problems.map((name) => report[name]).reduce((a, b) => (b.total > a.total ? b : a));
            return (
              <>
                <Problems report={report} />
                <Pager list={longest} paging={page} />
              </>
            );
          }}
        </Loaded>
      </Panel>
    </Page>
  );
}

function Problems({ report }: { report: MemoryHealthReport }) {
  const found = problems.filter((name) => report[name].total > 0);
  if (found.length === 0) {
    return <Empty text="None is stale, contradicted, orphaned or expired." />;
  }

  return found.map((name) => {
    const { items, total } = report[name];
    return (
      <div key={name}>
        <p class="muted small">
          <Tag status={name} /> {items.length < total && `${items.length} of `}
          {count(total, "note")}. {advice[name]}
        </p>
        <Rows>
          {items.map((note) => (
            <Row key={note.id} title={<RecordLink record={note} />} details={[note.kind, note.why]} />
          ))}
        </Rows>
      </div>
    );
  });
}
