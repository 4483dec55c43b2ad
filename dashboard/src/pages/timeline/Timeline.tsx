import { useRead } from "../../api/useRead";
import { param } from "../../route";
import { Empty, Loaded } from "../../ui/Loaded";
import { Page, Panel, Rows } from "../../ui/layout";
import { Pager, paging, totalOf } from "../../ui/Pager";
import { Filters } from "./Filters";
import { Lanes } from "./Lanes";
import { LossRow } from "./LossRow";
import { StepRow } from "./StepRow";
import "./timeline.css";

export function Timeline() {
  return (
    <Page title="Timeline">
      <Losses />
      <Filters />
      <Steps />
    </Page>
  );
}

/** No filter hides a loss. */
function Losses() {
  const page = paging("losses", 5);
  const read = useRead("timeline", { lost: true, limit: page.limit, offset: page.offset });

  return (
    <Panel title="Open losses" aside={read?.ok && totalOf(read.data)}>
      <Loaded read={read}>
        {(list) => (
          <>
            {list.total === 0 && <Empty text="No work is lost." />}
            <Rows>
              {list.items.map((loss) => (
                <LossRow key={loss.id} loss={loss} />
              ))}
            </Rows>
            <Pager list={list} paging={page} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Steps() {
  const page = paging();
  const author = param("agent") || undefined;
  const task = param("task") || undefined;
  const paths = param("path") ? [param("path")] : undefined;
  const read = useRead("timeline", { author, task, paths, limit: page.limit, offset: page.offset });

  const none =
    author || task || paths
      ? "No step fits these filters."
      : "No step is recorded yet. Steps come from the hooks that `belay init` sets up.";
  return (
    <Panel title="Steps" aside={read?.ok && totalOf(read.data)}>
      <Loaded read={read}>
        {(list) => (
          <>
            {list.total === 0 && <Empty text={none} />}
            <Lanes steps={list.items} />
            <Rows>
              {list.items.map((step) => (
                <StepRow key={step.id} step={step} />
              ))}
            </Rows>
            <Pager list={list} paging={page} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
