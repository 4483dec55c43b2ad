import type { TimelinecmdItem } from "../../api/actions.gen";
import { href, hrefWith } from "../../route";
import { count } from "../../ui/labels";

/** Lanes lays the listed steps out in time, with a lane for each agent. The list below has them for the keyboard. */
export function Lanes({ steps }: { steps: TimelinecmdItem[] }) {
  if (steps.length === 0) {
    return null;
  }

  const times = steps.map((step) => Date.parse(step.at));
  const from = Math.min(...times);
  const to = Math.max(...times);
  const placeOf = (step: TimelinecmdItem) => (to === from ? 100 : (100 * (Date.parse(step.at) - from)) / (to - from));
  const agents = [...new Set(steps.map((step) => step.agent))].sort();

  return (
    <figure class="step-lanes" aria-label="The listed steps over time">
      {agents.map((agent) => (
        <div key={agent}>
          <a href={hrefWith({ agent, offset: undefined })}>{agent}</a>
          <svg height="26" aria-hidden="true">
            <line x1="0" x2="100%" y1="13" y2="13" />
            {steps
              .filter((step) => step.agent === agent)
              .reverse()
              .map((step) => (
                <Mark key={step.id} step={step} place={placeOf(step)} />
              ))}
          </svg>
        </div>
      ))}
      <div class="muted small">
        <span />
        <span class="axis">
          <span>{timeOf(from)}</span>
          <span>{timeOf(to)}</span>
        </span>
      </div>
      <figcaption class="muted small">● a step · ○ an uncertain author · ◆ an open loss</figcaption>
    </figure>
  );
}

function Mark({ step, place }: { step: TimelinecmdItem; place: number }) {
  return (
    <a href={href("step", { id: step.id })} tabindex={-1}>
      <title>{`${timeOf(Date.parse(step.at))} · ${step.via || "saved"} · ${count(step.file_count, "file")}`}</title>
      <svg x={`${place}%`} y="13" aria-hidden="true">
        {step.lost_count > 0 ? <path d="M0-8 8 0 0 8-8 0z" /> : <circle r="5" class={step.certainty} />}
      </svg>
    </a>
  );
}

function timeOf(time: number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "short", timeStyle: "medium" });
}
