import { act } from "../api/client";
import { href } from "../route";
import { type Choice, Decide } from "../ui/Decide";
import { asSeen, listOf, type RecordProps } from "./fields";
import { Quoted } from "./Quoted";

export function NoteDecision({ record }: RecordProps) {
  const isWaiting = record.status === "pending" || record.status === "proposed";
  const isActive = record.status === "active";
  return (
    <>
      {(isWaiting || (isActive && record.pending_check !== undefined)) && <Promotion record={record} />}
      {(isWaiting || isActive) && record.stale && <Staleness record={record} />}
    </>
  );
}

function Promotion({ record }: RecordProps) {
  const seen = asSeen(record);
  const isPending = record.status === "pending";
  const promote: Choice = { label: "Promote", tone: "primary", run: () => act("memory.promote", seen) };
  const reject: Choice = {
    label: "Reject",
    tone: "danger",
    run: (reason) => act("memory.reject", { ...seen, reason }),
  };

  return (
    <div class="decision" data-steady>
      {record.pending_check !== undefined && (
        <>
          <h3>Promoting it adds this check to the policy</h3>
          <pre>{JSON.stringify(record.pending_check, null, 2)}</pre>
        </>
      )}
      <Others heading="Promoting it replaces" ids={listOf(record, "proposes")} />
      <Others heading="It supersedes" ids={listOf(record, "supersedes")} />
      <Others heading="It may contradict" ids={listOf(record, "contradicts")} />
      <Decide
        subject={record.id}
        seen={record.version}
        prompt={isPending ? "Why, if you reject it" : undefined}
        choices={[promote, isPending ? reject : archive({ record })]}
      />
    </div>
  );
}

function Others({ heading, ids }: { heading: string; ids: string[] }) {
  return (
    <>
      {ids.length > 0 && <h3>{heading}</h3>}
      {ids.map((id) => (
        <Quoted key={id} id={id} />
      ))}
    </>
  );
}

function Staleness({ record }: RecordProps) {
  const confirm: Choice = { label: "It still holds", run: () => act("memory.confirm", asSeen(record)) };
  const canBeArchived = record.status !== "pending"; // such a one is rejected instead

  return (
    <div class="decision" data-steady>
      <div class="callout wait">
        <strong>The code that this note is about has changed</strong>
        {listOf(record, "paths").map((path) => (
          <a key={path} href={href("changes", { q: path.split("#")[0] })}>
            {path}
          </a>
        ))}
      </div>
      <Decide
        subject={`${record.id} stale`}
        seen={record.version}
        choices={canBeArchived ? [confirm, archive({ record })] : [confirm]}
      />
    </div>
  );
}

function archive({ record }: RecordProps): Choice {
  const input = { ...asSeen(record), status: "archived" };
  return { label: "Archive", tone: "danger", run: () => act("record.transition", input) };
}
