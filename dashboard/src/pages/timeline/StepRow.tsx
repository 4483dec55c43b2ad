import { useState } from "preact/hooks";
import type { TimelinecmdItem } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { href } from "../../route";
import { Loaded } from "../../ui/Loaded";
import { count, Tag, When } from "../../ui/labels";
import { diffBudget, StepDiff } from "./StepDiff";
import { worktreeName } from "./worktree";

/** StepRow is a step in one line, which opens to its diff. */
export function StepRow({ step }: { step: TimelinecmdItem }) {
  const [isOpen, setIsOpen] = useState(false);
  const read = useRead("timeline.show", isOpen ? { id: step.id, budget: diffBudget } : undefined, { once: true });

  return (
    <li class="step-row">
      <div>
        <button
          type="button"
          aria-label={`Diff of ${step.id}`}
          aria-expanded={isOpen}
          onClick={() => setIsOpen(!isOpen)}
        >
          {isOpen ? "▾" : "▸"}
        </button>
        <span>{step.agent}</span>
        <span class="what">
          <a href={href("step", { id: step.id })}>{summaryOf(step)}</a>
          {step.via && <code>{step.via}</code>}
          {!step.here && <span class="muted small">in {worktreeName(step.worktree)}</span>}
          {step.certainty === "likely" && <Tag status="likely" />}
          {step.lost_count > 0 && <Tag status="lost" />}
        </span>
        <span class="muted small">
          <When time={step.at} />
        </span>
      </div>
      {isOpen && <Loaded read={read}>{(shown) => <StepDiff of={shown} />}</Loaded>}
    </li>
  );
}

function summaryOf({ files, file_count, removed, dropped }: TimelinecmdItem): string {
  const named = files.slice(0, 3);
  const more = file_count > named.length ? ` and ${count(file_count - named.length, "more file")}` : "";
  const parts = [
    named.join(", ") + more,
    removed && `removed the worktree ${removed}`,
    dropped && `dropped ${count(dropped.length, "commit")}`,
  ];
  return parts.filter(Boolean).join("; ");
}
