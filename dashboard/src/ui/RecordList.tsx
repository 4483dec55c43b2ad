import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { RecordItem } from "../api/actions.gen";
import { recordHref } from "../route";
import { shortID, Tag } from "./labels";
import "./RecordList.css";

const steps: Record<string, number> = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };

/** RecordList is a dense list, through which j and k move. So do the arrows, once a row has the focus. */
export function RecordList({ children }: { children: ComponentChildren }) {
  useEffect(() => {
    addEventListener("keydown", moveFocus);
    return () => removeEventListener("keydown", moveFocus);
  }, []);
  return <ul class="record-list">{children}</ul>;
}

function moveFocus(event: KeyboardEvent): void {
  const step = steps[event.key];
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (step === undefined || isTyping || hasModifier || event.defaultPrevented) {
    return;
  }

  const rows = [...document.querySelectorAll<HTMLElement>(".record-list > li > a")];
  const current = rows.findIndex((row) => row.matches(":focus"));
  if (current < 0 && event.key.startsWith("Arrow")) {
    return;
  }
  event.preventDefault();
  rows[current < 0 ? 0 : current + step]?.focus();
}

interface RowProps {
  record: RecordItem;
  /** What stands before the name, such as a priority. */
  lead?: ComponentChildren;
  /** A second line. */
  excerpt?: string;
  /** What stands before the status. */
  children?: ComponentChildren;
}

export function RecordRow({ record, lead, excerpt, children }: RowProps) {
  const name = record.ref || shortID(record.id);
  return (
    <li>
      <a href={recordHref(record)}>
        {lead}
        <span class="name" title={name}>
          {name}
        </span>
        <span class="title" title={record.title}>
          {record.title}
        </span>
        <span class="marks">
          {children}
          {record.conflicted && <Tag status="conflict" />}
        </span>
        <span class="status">
          <Tag status={record.status} />
        </span>
        {excerpt && <span class="excerpt">{excerpt}</span>}
      </a>
    </li>
  );
}

/** A task's priority, of which 0 is the most urgent. */
export function Priority({ priority }: { priority: number }) {
  return <span class={priority <= 1 ? "priority urgent" : "priority"}>P{priority}</span>;
}
