import type { ReportMember } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { Empty, Loaded } from "../../ui/Loaded";
import { count, RecordLink, Tag, When } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";
import { Pager, paging, totalOf } from "../../ui/Pager";

/** More leases than this are folded away. */
const maxLeasesOpen = 5;

export function AtWork() {
  const page = paging("agents", 10);
  const read = useRead("who", { limit: page.limit, offset: page.offset });
  return (
    <Panel title="At work" aside={read?.ok && totalOf(read.data)}>
      <Loaded read={read}>
        {(members) => (
          <>
            {members.total === 0 && <Empty text="Nobody is at work. An agent shows up with its first call." />}
            <Rows>
              {members.items.map((member) => (
                <Member key={member.id} member={member} />
              ))}
            </Rows>
            <Pager list={members} paging={page} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Member({ member }: { member: ReportMember }) {
  const { name, tasks, leases, waits_for: waitsFor = [] } = member;
  const doing = tasks.length > 0 ? "in_progress" : "idle";
  const paths = (
    <div class="now-next">
      {leases.map((path) => (
        <code key={path}>{path}</code>
      ))}
    </div>
  );

  return (
    <Row
      title={name}
      aside={<Tag status={member.person ? "person" : doing} />}
      details={[member.harness, member.model, <When key="seen" time={member.seen_at} />]}
    >
      {tasks.map((task) => (
        <div key={task.id}>
          <RecordLink record={task} />
        </div>
      ))}
      {leases.length > maxLeasesOpen ? (
        <details>
          <summary>{count(leases.length, "lease")}</summary>
          {paths}
        </details>
      ) : (
        paths
      )}
      {waitsFor.length > 0 && <div class="muted small">Waits for {waitsFor.join(", ")}</div>}
    </Row>
  );
}

export function Denials() {
  const page = paging("denials", 5);
  const read = useRead("denials", { limit: page.limit, offset: page.offset });
  return (
    <Panel title="Recent denials" aside={read?.ok && totalOf(read.data)}>
      <Loaded read={read}>
        {(denials) => (
          <>
            {denials.total === 0 && <Empty text="No agent has been stopped lately." />}
            <Rows>
              {denials.items.map(({ agent, action, at, why }) => (
                <Row key={`${agent} ${at}`} title={agent} details={[action, <When key="at" time={at} />]}>
                  {why}
                </Row>
              ))}
            </Rows>
            <Pager list={denials} paging={page} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
