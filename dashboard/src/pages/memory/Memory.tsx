import { param } from "../../route";
import { Clear } from "../../ui/Filters";
import { Page, Split } from "../../ui/layout";
import { NamedRecord } from "../../ui/NamedRecord";
import { Search } from "../../ui/Search";
import { HealthSummary } from "./Health";
import { NoteList } from "./NoteList";
import { PendingNotes } from "./PendingNotes";

export function Memory() {
  const query = param("q");
  return (
    <Page title="Memory">
      <div class="toolbar">
        <Search label="Search notes and tasks by words, id or ref" />
        <Clear names={["q"]} />
      </div>
      <Split
        side={
          <>
            <PendingNotes />
            <HealthSummary />
          </>
        }
      >
        <NamedRecord query={query} />
        <NoteList />
      </Split>
    </Page>
  );
}
