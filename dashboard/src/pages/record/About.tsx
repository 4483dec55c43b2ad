import type { ComponentChildren } from "preact";
import type { RecordcmdView } from "../../api/actions.gen";
import { href } from "../../route";
import { spaced, When } from "../../ui/labels";
import { Facts, Panel } from "../../ui/layout";
import { listOf, textOf } from "./fields";

/** The fields that have a place of their own on the page. */
const placed = new Set([
  ...["id", "kind", "ref", "title", "status", "body", "stale", "conflicted", "conflicts", "comments", "links"],
  ...["author", "provenance", "version", "created_at", "updated_at", "claim", "steps", "steps_done"],
]);

/** About shows every other field, so that one which a later release adds is there too. */
export function About({ record }: { record: RecordcmdView }) {
  const linkTypes = new Set(record.links.filter((link) => link.direction === "out").map((link) => link.type));
  const others = Object.entries(record)
    .filter(([name, value]) => !placed.has(name) && !linkTypes.has(name) && listOf(value).length > 0)
    .map(([name, value]) => [spaced(name), show(record, name, value)]);

  const facts = {
    kind: record.kind,
    ref: record.ref,
    id: <code>{record.id}</code>,
    "held by": record.claim && (
      <>
        {record.claim.agent}; the claim ends <When time={record.claim.expires_at} />
      </>
    ),
    ...Object.fromEntries(others),
    by: `${record.author} (${record.provenance})`,
    written: <When time={record.created_at} />,
    changed: <When time={record.updated_at} />,
    version: record.version,
  };
  return (
    <Panel title="About">
      <div class="record-facts">
        <Facts facts={facts} />
      </div>
    </Panel>
  );
}

function show(record: RecordcmdView, name: string, value: unknown): ComponentChildren {
  const values = listOf(value);
  if (name === "paths") {
    return values.map((path) => <PathLink key={path} path={path} />);
  }
  if (name === "tags") {
    return values.map((tag) => (
      <a key={tag} class="tag" href={href(record.kind === "task" ? "tasks" : "memory", { tag })}>
        {tag}
      </a>
    ));
  }
  if (name === "priority") {
    return `P${value}`;
  }
  if (typeof value === "object" && !Array.isArray(value)) {
    return (
      <details>
        <summary>Show</summary>
        <pre>{textOf(value)}</pre>
      </details>
    );
  }
  return values.join("\n");
}

/** A path may name a symbol in its file, as in auth/ttl.go#Expiry, or be a pattern, which has no page. */
function PathLink({ path }: { path: string }) {
  const code = <code>{path}</code>;
  return <div>{/[*?]|\/$/.test(path) ? code : <a href={href("file", { path })}>{code}</a>}</div>;
}
