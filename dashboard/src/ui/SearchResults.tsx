import type { Input } from "../api/client";
import { useRead } from "../api/useRead";
import { Empty, Loaded, Warnings } from "./Loaded";
import { Tag } from "./labels";
import { Panel } from "./layout";
import { Pager, paging, totalOf } from "./Pager";
import { RecordList, RecordRow } from "./RecordList";

/** A shorter text starts some id by chance. */
const shortestID = 4;

/** SearchResults shows the record whose id or ref is the query, and then those that have its words. */
export function SearchResults({ query, kinds }: { query: string; kinds?: Input<"search">["kinds"] }) {
  const page = paging();
  const found = useRead("search", { query, kinds, limit: page.limit, offset: page.offset });
  const named = useRead("record.get", /\s/.test(query) ? undefined : { id: query });

  const isLong = query.length >= shortestID;
  const exact = named?.ok && (isLong || named.data.ref === query) ? named.data : undefined;
  const mayBeID = isLong && /^[0-9a-z]+$/i.test(query);
  const ambiguity = mayBeID && named?.ok === false && named.error.code === "invalid_input" ? [named.error.message] : [];

  return (
    <>
      <Warnings warnings={ambiguity} />
      {exact && (
        <Panel title="With that id or ref">
          <RecordList>
            <RecordRow record={exact}>
              {exact.stale && <Tag status="stale" />}
              {exact.kind}
            </RecordRow>
          </RecordList>
        </Panel>
      )}
      <Panel title="Results" aside={found?.ok && totalOf(found.data)}>
        <Loaded read={found}>
          {(list, warnings) => (
            <>
              <Warnings warnings={warnings} />
              {list.total === 0 && <Empty text={exact ? "No text has it." : "Nothing matches. Try fewer words."} />}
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
    </>
  );
}
