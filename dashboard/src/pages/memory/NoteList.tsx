import { useRead } from "../../api/useRead";
import { param } from "../../route";
import { Choose, Clear, Word } from "../../ui/Filters";
import { Empty, Loaded } from "../../ui/Loaded";
import { count } from "../../ui/labels";
import { Panel } from "../../ui/layout";
import { Pager, paging } from "../../ui/Pager";
import { RecordList, RecordRow } from "../../ui/RecordList";

const kinds = ["fact", "decision", "constraint", "trap", "instruction", "reflection", "person"] as const;
const statuses = ["proposed", "pending", "expired", "superseded", "archived", "rejected"] as const;
const filters = ["kind", "status", "tag"];

export function NoteList() {
  const page = paging();
  const notes = useRead("memory.list", {
    kind: kinds.find((kind) => kind === param("kind")),
    status: statuses.find((status) => status === param("status")),
    tag: param("tag") || undefined,
    limit: page.limit,
    offset: page.offset,
  });
  const none = filters.some(param) ? "No note matches." : "There is no note yet. `belay remember` keeps one.";

  return (
    <>
      <div class="toolbar">
        <Choose name="kind" label="Kind" options={[["", "Any kind"], ...kinds.map(option)]} />
        <Choose name="status" label="Status" options={[["", "Active"], ...statuses.map(option)]} />
        <Word name="tag" label="Tag" />
        <Clear names={filters} />
      </div>
      <Panel title="Newest first" aside={notes?.ok && count(notes.data.total, "note")}>
        <Loaded read={notes}>
          {(list) => (
            <>
              {list.total === 0 && <Empty text={none} />}
              <RecordList>
                {list.items.map((note) => (
                  <RecordRow key={note.id} record={note}>
                    {note.kind}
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

function option(value: string): [string, string] {
  return [value, value.charAt(0).toUpperCase() + value.slice(1)];
}
