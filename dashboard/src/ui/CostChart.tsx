import type { HarnessUsage } from "../api/actions.gen";
import { Empty } from "./Loaded";
import { count } from "./labels";
import "./CostChart.css";

export interface Spending {
  at: string;
  cost: string;
  usage: HarnessUsage;
}

const [width, height] = [300, 80];
/** The line begins and ends this far from the sides, so that its first and last steps show. */
const margin = 12;

export function tokensOf(usage: HarnessUsage): number {
  return usage.input_tokens + usage.output_tokens;
}

/** CostChart draws how spending has added up. Without prices, it draws tokens. */
export function CostChart({ spendings }: { spendings: Spending[] }) {
  const isPriced = spendings.some((spending) => Number(spending.cost) > 0);
  const steps = spendings
    .map(({ at, cost, usage }) => ({ time: Date.parse(at), amount: isPriced ? Number(cost) : tokensOf(usage) }))
    .filter((step) => step.amount > 0)
    .sort((a, b) => a.time - b.time);
  const [first, last] = [steps.at(0), steps.at(-1)];
  if (first === undefined || last === undefined) {
    return <Empty text="No worker has reported any use yet." />;
  }

  const total = steps.reduce((sum, step) => sum + step.amount, 0);
  let line = `M0 ${height}`;
  let spent = 0;
  for (const step of steps) {
    spent += step.amount;
    const x = margin + ((step.time - first.time) / (last.time - first.time || 1)) * (width - 2 * margin);
    line += `H${x.toFixed(1)}V${(height - (spent / total) * (height - 2)).toFixed(1)}`;
  }
  line += `H${width}`;

  const tokens = count(
    spendings.reduce((sum, spending) => sum + tokensOf(spending.usage), 0),
    "token",
  );
  return (
    <figure class="cost-chart">
      <figcaption>
        <strong>{isPriced ? total.toFixed(4) : tokens} in all</strong>{" "}
        <span class="muted">{isPriced ? `for ${tokens}` : "with no price set"}</span>
      </figcaption>
      <svg viewBox={`0 0 ${width} ${height}`} preserveAspectRatio="none" role="img" aria-label="Spending, added up">
        <path class="area" d={`${line}V${height}Z`} />
        <path class="line" d={line} />
      </svg>
      <div class="axis muted small">
        <span>{timeOf(first.time)}</span>
        <span>{timeOf(last.time)}</span>
      </div>
    </figure>
  );
}

function timeOf(time: number): string {
  return new Date(time).toLocaleString(undefined, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
}
