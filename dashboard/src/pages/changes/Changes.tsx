import { useRead } from "../../api/useRead";
import { param } from "../../route";
import { Empty, Loaded } from "../../ui/Loaded";
import { count, RecordLink, Tag, When } from "../../ui/labels";
import { Page, Panel, Row, Rows } from "../../ui/layout";
import { Pager, paging, totalOf } from "../../ui/Pager";
import { Search } from "../../ui/Search";
import { Why } from "./Why";

export function Changes() {
  const path = param("q");
  return (
    <Page title="Changes">
      <Search label="Why is a file as it is? Give its path, or PATH:LINE" />
      {path ? <Why path={path} /> : <AllChanges />}
    </Page>
  );
}

function AllChanges() {
  const page = paging();
  const read = useRead("change.list", { limit: page.limit, offset: page.offset });

  return (
    <Panel title="Recorded changes" aside={read?.ok && totalOf(read.data)}>
      <Loaded read={read}>
        {(list) => (
          <>
            {list.total === 0 && <Empty text="No change is recorded yet. `belay change seal` records edits." />}
            <Rows>
              {list.items.map((change) => (
                <Row
                  key={change.id}
                  title={<RecordLink record={change} />}
                  aside={<Tag status={change.status} />}
                  details={[change.agent, <When key="at" time={change.at} />, count(change.file_count, "file")]}
                />
              ))}
            </Rows>
            <Pager list={list} paging={page} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
