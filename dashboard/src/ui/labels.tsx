// The small things that rows and headings are made of.
import { revision } from "../api/live";
import { recordHref } from "../route";

export type Tone = "good" | "bad" | "busy" | "wait";

const statuses: Record<Tone, string[]> = {
  good: ["accepted", "applied", "approved", "completed", "done", "ok", "passed", "ready", "resolved", "succeeded"],
  bad: ["blocked", "conflict", "failed", "interrupted", "lost", "not_ready", "rejected", "timed_out"],
  busy: ["in_progress", "offered", "running"],
  wait: [
    "contradicted",
    "draft",
    "expired",
    "in_human_review",
    "in_review",
    "orphaned",
    "pending",
    "proposed",
    "stale",
    "unverified",
    "waiting",
  ],
};

export function toneOf(status: string): Tone | undefined {
  return (Object.keys(statuses) as Tone[]).find((tone) => statuses[tone].includes(status));
}

/** Returns a name such as in_review as words. */
export function spaced(name: string): string {
  return name.replaceAll("_", " ");
}

export function shortID(id: string): string {
  return id.slice(0, 8);
}

export function count(n: number, noun: string, plural = `${noun}s`): string {
  return `${n.toLocaleString("en")} ${n === 1 ? noun : plural}`;
}

export function Tag({ status, tone = toneOf(status) }: { status: string; tone?: Tone }) {
  return <span class={`tag ${tone ?? ""}`}>{spaced(status)}</span>;
}

export function RecordLink({ record }: { record: { id: string; kind?: string; title?: string } }) {
  return <a href={recordHref(record)}>{record.title || shortID(record.id)}</a>;
}

/** How far the server's clock may be ahead of the browser's, in milliseconds. */
const clockSkew = 2000;

const relative = new Intl.RelativeTimeFormat("en", { style: "short" });

/** When shows a time in the past or the future as people say it, and exactly when pointed at. */
export function When({ time }: { time: string }) {
  void revision.value; // so that it is drawn anew as time passes
  const date = new Date(time);
  return (
    <time dateTime={time} title={date.toLocaleString()}>
      {inWords(date)}
    </time>
  );
}

function inWords(date: Date): string {
  const minutes = Math.trunc((date.getTime() - Date.now()) / 60_000);
  const isAhead = date.getTime() > Date.now() + clockSkew;
  if (minutes === 0) {
    return isAhead ? "within a minute" : "just now";
  }
  if (Math.abs(minutes) < 60) {
    return relative.format(minutes, "minute");
  }
  if (Math.abs(minutes) < 24 * 60) {
    return relative.format(Math.round(minutes / 60), "hour");
  }
  return date.toLocaleDateString(undefined, { dateStyle: "medium" });
}
