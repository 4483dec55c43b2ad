import type { RecordcmdConflict } from "../api/actions.gen";
import { act } from "../api/client";
import { type Choice, Decide } from "../ui/Decide";
import { spaced, Tag, When } from "../ui/labels";
import type { RecordProps } from "./fields";
import { Quoted } from "./Quoted";

/** The fields whose values are ids of records. */
const links = ["supersedes", "parent", "task", "sequence"];

const explanations: Record<string, string> = {
  supersedes: "These notes replace the same one, or each other. Those that you do not keep are archived.",
  claim: "Each has claimed it in another clone. Whoever you do not keep loses the claim.",
};

const removals: Record<string, string> = { true: "Removed", edited: "Edited, and not removed", "": "Restored" };

export function Conflicts({ record }: RecordProps) {
  return record.conflicts.map((conflict) => <Conflict key={conflict.field} id={record.id} conflict={conflict} />);
}

function Conflict({ id, conflict }: { id: string; conflict: RecordcmdConflict }) {
  const { field, digest, values, shown } = conflict;
  const choices = values.map((_, index): Choice => {
    const side = index + 1;
    return { label: `Keep side ${side}`, run: () => act("record.settle", { id, field, side, digest }) };
  });

  return (
    <div class="decision" data-steady>
      <h3>Conflict in {spaced(field)}</h3>
      {explanations[field] && <p class="muted">{explanations[field]}</p>}
      <ol class="sides">
        {values.map(({ value, author, at }, index) => (
          <li key={`${value} ${at}`}>
            <div class="muted small">
              <strong>Side {index + 1}</strong> · {author} · <When time={at} />
              {value === shown && field !== "supersedes" && " · shown for now"}
            </div>
            <Value field={field} value={value} />
          </li>
        ))}
      </ol>
      {!conflict.decided_by && <Decide subject={`${id} ${field}`} seen={digest} choices={choices} />}
    </div>
  );
}

function Value({ field, value }: { field: string; value: string }) {
  if (field === "removed") {
    return <div>{removals[value] ?? value}</div>;
  }
  if (field === "status") {
    return (
      <div>
        <Tag status={value} />
      </div>
    );
  }
  if (value === "") {
    return <div class="muted">(nothing)</div>;
  }
  return links.includes(field) ? <Quoted id={value} /> : <div class="value">{value}</div>;
}
