import { useRead } from "../api/useRead";
import { Loaded } from "../ui/Loaded";
import { RecordLink, Tag } from "../ui/labels";
import { Markdown } from "../ui/Markdown";

/** Quoted shows the whole of another record that a decision bears on. */
export function Quoted({ id }: { id: string }) {
  const read = useRead("record.get", { id });
  return (
    <div class="quoted">
      <Loaded read={read}>
        {(other) => (
          <>
            <RecordLink record={other} /> <Tag status={other.status} />
            {other.body && <Markdown text={other.body} />}
          </>
        )}
      </Loaded>
    </div>
  );
}
