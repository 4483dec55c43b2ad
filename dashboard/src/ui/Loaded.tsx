// The three states that every part of a page has beside its content.
import type { ComponentChildren } from "preact";
import type { FaultError } from "../api/actions.gen";
import type { Read } from "../api/useRead";

interface Props<T> {
  read: Read<T>;
  children: (data: T, warnings: string[]) => ComponentChildren;
}

/** Loaded shows a read's data, or else that it is loading or why it failed. */
export function Loaded<T>({ read, children }: Props<T>) {
  if (read === undefined) {
    return (
      <p class="loading" aria-busy="true">
        Loading…
      </p>
    );
  }
  if (!read.ok) {
    return <Failure error={read.error} />;
  }
  return <>{children(read.data, read.warnings ?? [])}</>;
}

export function Failure({ error }: { error: Pick<FaultError, "message" | "hint"> }) {
  return (
    <div class="callout bad" role="alert">
      <strong>
        <Prose text={error.message} />
      </strong>
      {error.hint && <Prose text={error.hint} />}
    </div>
  );
}

/** Empty says that there is nothing, and what would change that. */
export function Empty({ text }: { text: string }) {
  return (
    <p class="empty">
      <Prose text={text} />
    </p>
  );
}

export function Warnings({ warnings }: { warnings: string[] }) {
  return warnings.map((warning) => (
    <p key={warning} class="callout wait">
      <Prose text={warning} />
    </p>
  ));
}

/** Prose shows one of Belay's own messages, whose only markup is `code`. */
export function Prose({ text }: { text: string }) {
  const parts = text.split(/`([^`]+)`/);
  return <span>{parts.map((part, index) => (index % 2 === 1 ? <code key={part}>{part}</code> : part))}</span>;
}
