import type { RecordcmdEdge, RecordcmdView } from "../../api/actions.gen";
import { spaced } from "../../ui/labels";
import { Panel } from "../../ui/layout";
import { Pager, paging } from "../../ui/Pager";
import { RecordList, RecordRow } from "../../ui/RecordList";

/** What each type of link is called by the record that has it, and by the one that it leads to. */
const names = new Map([
  ["after", ["Blocked by", "Blocks"]],
  ["parent", ["Parent", "Children"]],
  ["soft_after", ["Best done after", "Best done before"]],
  ["supersedes", ["Supersedes", "Superseded by"]],
  ["proposes", ["Would supersede", "Would be superseded by"]],
  ["duplicates", ["Duplicate of", "Duplicated by"]],
  ["contradicts", ["Contradicts", "Contradicted by"]],
  ["thread", ["In the thread of", "Replies"]],
  ["mission", ["In the mission", "Records of this mission"]],
  ["reverts", ["Reverts", "Reverted by"]],
  ["retries", ["Retries", "Retried by"]],
  ["sequence", ["In the sequence", "Lanes"]],
  ["related", ["Related", "Related"]],
  ["task", ["For the task", "Records of this task"]],
]);

const order = [...names.values()].flat();
const linksOnPage = 15;

export function Links({ record }: { record: RecordcmdView }) {
  const groups = new Map<string, Map<string, RecordcmdEdge>>();
  for (const link of record.links) {
    const name = nameOf(link);
    groups.set(name, (groups.get(name) ?? new Map()).set(link.id, link));
  }

  return [...groups]
    .sort(([a], [b]) => rankOf(a) - rankOf(b))
    .map(([name, links]) => <Group key={name} name={name} links={[...links.values()]} />);
}

function nameOf({ type, direction }: RecordcmdEdge): string {
  const both = names.get(type) ?? [`Its ${spaced(type)}`, `Is the ${spaced(type)} of`];
  return both[direction === "out" ? 0 : 1] ?? type;
}

function rankOf(name: string): number {
  return order.includes(name) ? order.indexOf(name) : order.length;
}

function Group({ name, links }: { name: string; links: RecordcmdEdge[] }) {
  const page = paging(name.toLowerCase().replaceAll(" ", "_"), linksOnPage);
  const items = links.slice(page.offset, page.offset + page.limit);
  return (
    <Panel title={name} aside={links.length.toLocaleString("en")}>
      <RecordList>
        {items.map((link) => (
          <RecordRow key={link.id} record={link}>
            {link.kind !== "task" && link.kind}
          </RecordRow>
        ))}
      </RecordList>
      <Pager list={{ items, total: links.length }} paging={page} />
    </Panel>
  );
}
