import { useRead } from "../api/useRead";
import { Warnings } from "./Loaded";
import { Tag } from "./labels";
import { Panel } from "./layout";
import { RecordList, RecordRow } from "./RecordList";

/** A shorter text starts some id by chance. */
const shortestID = 4;

/** NamedRecord shows the record whose id or ref is the query, if there is one, whatever the filters are. */
export function NamedRecord({ query }: { query: string }) {
  const named = useRead("record.get", /^\S+$/.test(query) ? { id: query } : undefined);
  const isLong = query.length >= shortestID;
  if (named === undefined) {
    return null;
  }
  if (!named.ok) {
    const isAmbiguous = isLong && /^[0-9a-z]+$/i.test(query) && named.error.code === "invalid_input";
    return <Warnings warnings={isAmbiguous ? [named.error.message] : []} />;
  }

  const record = named.data;
  if (!isLong && record.ref !== query) {
    return null;
  }
  return (
    <Panel title="With that id or ref">
      <RecordList>
        <RecordRow record={record}>
          {record.stale && <Tag status="stale" />}
          {record.kind}
        </RecordRow>
      </RecordList>
    </Panel>
  );
}
