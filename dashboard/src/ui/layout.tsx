import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { site } from "../api/live";
import "./layout.css";

interface PageProps {
  title: string;
  /** What stands beside the title, such as a status. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, aside, children }: PageProps) {
  const project = site.value?.project ?? "Belay";
  useEffect(() => {
    document.title = `${title} · ${project}`;
  }, [title, project]);

  return (
    <>
      <div class="page-head">
        <h1>{title}</h1>
        {aside}
      </div>
      {children}
    </>
  );
}

/** Split puts a narrow column beside the content, or below it on a phone. */
export function Split({ side, children }: { side: ComponentChildren; children: ComponentChildren }) {
  return (
    <div class="split">
      <div class="stack">{children}</div>
      <div class="stack">{side}</div>
    </div>
  );
}

interface PanelProps {
  title: string;
  /** A count or a link, at the end of the heading. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, aside, children }: PanelProps) {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span class="muted">{aside}</span>
      </header>
      {children}
    </section>
  );
}

export function Rows({ children }: { children: ComponentChildren }) {
  return <ul class="rows">{children}</ul>;
}

interface RowProps {
  title: ComponentChildren;
  /** What stands at the end of the first line, such as a status. */
  aside?: ComponentChildren;
  /** Small print below the title. Empty parts are left out. */
  details?: ComponentChildren[];
  children?: ComponentChildren;
}

export function Row({ title, aside, details = [], children }: RowProps) {
  const parts = details.filter(Boolean);
  return (
    <li>
      <div class="row-head">
        <span>{title}</span>
        {aside}
      </div>
      {parts.length > 0 && <div class="muted small">{parts.flatMap((part) => [" · ", part]).slice(1)}</div>}
      {children}
    </li>
  );
}

/** Facts lists values by name, without those that are empty. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  const hasValue = (value: ComponentChildren) => (Array.isArray(value) ? value.length > 0 : value || value === 0);
  return (
    <dl class="facts">
      {Object.entries(facts)
        .filter(([, value]) => hasValue(value))
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
