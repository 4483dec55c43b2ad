import type { Input } from "../api/client";
import { useRead } from "../api/useRead";
import { Empty, Loaded, Warnings } from "./Loaded";
import { Tag } from "./labels";
import { Panel } from "./layout";
import { Pager, paging, totalOf } from "./Pager";
import { RecordList, RecordRow } from "./RecordList";

/** SearchResults shows the records that fit a query, the best first. */
export function SearchResults({ query, kinds }: { query: string; kinds?: Input<"search">["kinds"] }) {
  const page = paging();
  const found = useRead("search", { query, kinds, limit: page.limit, offset: page.offset });

  return (
    <Panel title="Results" aside={found?.ok && totalOf(found.data)}>
      <Loaded read={found}>
        {(list, warnings) => (
          <>
            <Warnings warnings={warnings} />
            {list.total === 0 && <Empty text="No text has these words." />}
            <RecordList>
              {list.items.map((hit) => (
                <RecordRow key={hit.id} record={hit} excerpt={hit.excerpt === hit.title ? "" : hit.excerpt}>
                  {hit.stale && <Tag status="stale" />}
                  {hit.project && <span>in {hit.project}</span>}
                  {hit.kind}
                </RecordRow>
              ))}
            </RecordList>
            <Pager list={list} paging={page} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
