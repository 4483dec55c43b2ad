import { useRead } from "../../api/useRead";
import { CostChart } from "../../ui/CostChart";
import { Empty, Loaded, Warnings } from "../../ui/Loaded";
import { count, RecordLink, Tag, When } from "../../ui/labels";
import { Page, Panel, Row, Rows, Split } from "../../ui/layout";
import { Pager, paging, totalOf } from "../../ui/Pager";
import { Runs } from "../run/Runs";
import { Proposals } from "./Proposals";

export function MissionsPage() {
  const part = paging("offset", 25);
  const read = useRead("mission.list", { limit: part.limit, offset: part.offset });

  const side = (
    <>
      <Proposals />
      <Panel title="Cost over time" aside={read?.ok && `of the ${count(read.data.items.length, "mission")} shown`}>
        <Loaded read={read}>
          {(list) => <CostChart spendings={list.items.map((m) => ({ at: m.at, ...m.spent }))} />}
        </Loaded>
      </Panel>
    </>
  );
  return (
    <Page title="Missions">
      <Split side={side}>
        <Panel title="Missions and loops" aside={read?.ok && totalOf(read.data)}>
          <Loaded read={read}>
            {(list, warnings) => (
              <>
                <Warnings warnings={warnings} />
                {list.total === 0 && <Empty text="There is none yet. Try `belay mission run ideate GOAL`." />}
                <Rows>
                  {list.items.map((m) => (
                    <Row
                      key={m.id}
                      title={<RecordLink record={m} />}
                      aside={<Tag status={m.status} />}
                      details={[
                        m.recipe,
                        <When key="at" time={m.at} />,
                        Number(m.spent.cost) > 0 && `cost ${m.spent.cost}`,
                      ]}
                    />
                  ))}
                </Rows>
                <Pager list={list} paging={part} />
              </>
            )}
          </Loaded>
        </Panel>
        <Runs />
      </Split>
    </Page>
  );
}
