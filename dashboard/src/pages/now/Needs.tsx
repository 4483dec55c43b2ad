import type { Input } from "../../api/client";
import { useRead } from "../../api/useRead";
import { hrefWith, param } from "../../route";
import { Empty, Loaded } from "../../ui/Loaded";
import { spaced } from "../../ui/labels";
import { Panel, Rows } from "../../ui/layout";
import { Pager, paging, totalOf } from "../../ui/Pager";
import { NeedRow } from "./NeedRow";

/** In the order of the list. */
const kinds: NonNullable<Input<"needs">["kind"]>[] = [
  "untrusted",
  "stopped",
  "request",
  "held",
  "failed",
  "sent_back",
  "blocked",
  "passed",
  "review",
  "proposal",
  "conflict",
  "note",
];

export function Needs({ hasLosses }: { hasLosses: boolean }) {
  const page = paging("offset", 20);
  const kind = kinds.find((name) => name === param("kind"));
  const read = useRead("needs", { kind, limit: page.limit, offset: page.offset });
  const nothing = kind ? "Nothing of this kind waits." : `Nothing ${hasLosses ? "else " : ""}waits for you.`;

  return (
    <Panel title="Needs a person" aside={read?.ok && totalOf(read.data)}>
      <Loaded read={read}>
        {(needs) => (
          <>
            <Filter counts={needs.counts} chosen={kind} />
            {needs.total === 0 && <Empty text={nothing} />}
            <Rows>
              {needs.items.map((need) => (
                <NeedRow key={`${need.kind} ${need.id ?? need.title}`} need={need} />
              ))}
            </Rows>
            <Pager list={needs} paging={page} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Filter({ counts, chosen }: { counts: Record<string, number>; chosen: string | undefined }) {
  const offered = kinds.filter((kind) => counts[kind] || kind === chosen);
  if (offered.length === 0) {
    return null;
  }
  return (
    <nav class="now-kinds" aria-label="Kinds of need">
      <a href={hrefWith({ kind: undefined, offset: undefined })} aria-current={chosen === undefined}>
        all
      </a>
      {offered.map((kind) => (
        <a key={kind} href={hrefWith({ kind, offset: undefined })} aria-current={kind === chosen}>
          {spaced(kind)} {counts[kind] ?? 0}
        </a>
      ))}
    </nav>
  );
}
