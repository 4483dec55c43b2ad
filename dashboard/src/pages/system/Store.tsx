import type { ReportStatus } from "../../api/actions.gen";
import type { Read } from "../../api/useRead";
import { Loaded } from "../../ui/Loaded";
import { count, Tag, When } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";
import { Advice } from "./Advice";

export function Store({ status }: { status: Read<ReportStatus> }) {
  return (
    <Panel title="Store and sync">
      <Loaded read={status}>
        {(shown) => (
          <Rows>
            <Row
              title="Store"
              aside={<Tag status="open" tone="good" />}
              details={[shown.backend === "sqlite" ? "SQLite, in this clone" : "PostgreSQL"]}
            />
            <Sync status={shown} />
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}

function Sync({ status: { synced_with: remotes, synced_at: syncedAt, unsent } }: { status: ReportStatus }) {
  if (remotes.length === 0) {
    return (
      <Row title="Sync" aside={<Tag status="never synced" tone="wait" />}>
        <Advice text="No git remote has a copy of the records. `belay sync` publishes them to all who can read it." />
      </Row>
    );
  }

  const details = [`with ${remotes.join(", ")}`, syncedAt && ["last synced ", <When key="at" time={syncedAt} />]];
  if (unsent > 0) {
    return (
      <Row title="Sync" aside={<Tag status="behind" tone="wait" />} details={details}>
        <Advice text={`${count(unsent, "op")} not sent yet. \`belay sync\` sends them.`} />
      </Row>
    );
  }
  return (
    <Row title="Sync" aside={<Tag status="all sent" tone="good" />} details={details}>
      <Advice text="`belay sync` fetches what others have written since the last one." />
    </Row>
  );
}
