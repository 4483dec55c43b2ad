import type { ReviewSheet } from "../../api/actions.gen";
import { Empty } from "../../ui/Loaded";
import { RecordLink } from "../../ui/labels";
import { Facts, Panel } from "../../ui/layout";
import { Markdown } from "../../ui/Markdown";
import { Paths } from "./Paths";

export function Summary({ sheet }: { sheet: ReviewSheet }) {
  return (
    <Panel title="Summary" aside={sheet.authors.length > 0 && `by ${sheet.authors.join(", ")}`}>
      {sheet.summary ? <Markdown text={sheet.summary} /> : <Empty text="Its authors gave no summary." />}
      {sheet.left_out && (
        <p class="callout wait">
          <span>
            Its lane also holds <Paths paths={sheet.left_out} />, which cannot land.
          </span>
        </p>
      )}
    </Panel>
  );
}

export function Criteria({ sheet }: { sheet: ReviewSheet }) {
  if (!sheet.body && sheet.steps.length === 0) {
    return null;
  }
  return (
    <Panel title="What the task asks for">
      {sheet.body && <Markdown text={sheet.body} />}
      <ul class="review-steps">
        {sheet.steps.map((step) => (
          <li key={step.n}>
            <label>
              <input type="checkbox" checked={step.done} disabled /> {step.text}
            </label>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export function About({ sheet }: { sheet: ReviewSheet }) {
  return (
    <Panel title="About">
      <Facts
        facts={{
          Task: <RecordLink record={{ id: sheet.id }} />,
          Needs: sheet.in_review && `a ${sheet.needs}`,
          Worktree: sheet.worktree,
          Base: sheet.base && <code>{sheet.base.slice(0, 12)}</code>,
          Digest: sheet.digest && <code>{sheet.digest.slice(0, 12)}</code>,
        }}
      />
    </Panel>
  );
}

/** Lapse says that the last round was of other files, and what the way on is. */
export function Lapse({ sheet }: { sheet: ReviewSheet }) {
  const last = sheet.rounds.at(-1);
  if (last === undefined || sheet.changed.length === 0) {
    return null;
  }
  return (
    <p class="callout wait">
      <strong>
        {sheet.lapsed ? `The pass by ${last.by} has lapsed` : "The files have changed since they were submitted"}
      </strong>
      <span>
        Changed: <Paths paths={sheet.changed} />. The diff has the files as they are now. They need a new pass, which
        may be your own.
      </span>
    </p>
  );
}
