import type { Input } from "../../api/client";
import { useRead } from "../../api/useRead";
import { param } from "../../route";
import { Choose, Clear, Word } from "../../ui/Filters";
import { Empty, Loaded } from "../../ui/Loaded";
import { count, Tag } from "../../ui/labels";
import { Panel } from "../../ui/layout";
import { Pager, paging } from "../../ui/Pager";
import { RecordList, RecordRow } from "../../ui/RecordList";
import { SearchResults } from "../../ui/SearchResults";

const kinds = ["fact", "decision", "constraint", "trap", "instruction", "reflection", "person"] as const;
const statuses = ["proposed", "pending", "expired", "superseded", "archived", "rejected"] as const;
const filters = ["kind", "status", "tag"];

export function NoteList() {
  const query = param("q");
  const kind = kinds.find((name) => name === param("kind"));
  const isRanked = query !== "" && !param("status") && !param("tag"); // search takes no filter but the kind
  return (
    <>
      <div class="toolbar">
        <Choose name="kind" label="Kind" options={[["", "Any kind"], ...kinds.map(option)]} />
        <Choose name="status" label="Status" options={[["", "Active"], ...statuses.map(option)]} />
        <Word name="tag" label="Tag" />
        <Clear names={filters} />
      </div>
      {isRanked ? <SearchResults query={query} kinds={kind && [kind]} /> : <Notes kind={kind} />}
    </>
  );
}

function Notes({ kind }: { kind: Input<"memory.list">["kind"] }) {
  const page = paging();
  const notes = useRead("memory.list", {
    kind,
    query: param("q") || undefined,
    status: statuses.find((status) => status === param("status")),
    tag: param("tag") || undefined,
    limit: page.limit,
    offset: page.offset,
  });
  const none = filters.some(param) ? "No note matches." : "There is no note yet. `belay remember` keeps one.";

  return (
    <Panel title="Newest first" aside={notes?.ok && count(notes.data.total, "note")}>
      <Loaded read={notes}>
        {(list) => (
          <>
            {list.total === 0 && <Empty text={none} />}
            <RecordList>
              {list.items.map((note) => (
                <RecordRow key={note.id} record={note}>
                  {note.stale && <Tag status="stale" />}
                  {note.kind}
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

function option(value: string): [string, string] {
  return [value, value.charAt(0).toUpperCase() + value.slice(1)];
}
