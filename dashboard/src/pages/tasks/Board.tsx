import type { ReportCard, ReportColumn } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { href, recordHref } from "../../route";
import { Empty, Loaded } from "../../ui/Loaded";
import { shortID, spaced, Tag } from "../../ui/labels";
import { Panel } from "../../ui/layout";
import { totalOf } from "../../ui/Pager";
import { Priority } from "../../ui/RecordList";
import { taskColumns } from "./columns";

const cardsInColumn = 15;
const alwaysShown = ["ready", "in_progress"];

export function Board() {
  const board = useRead("board", { limit: cardsInColumn });
  return (
    <Loaded read={board}>
      {(data) => (
        <div class="board">
          {taskColumns(data)
            .filter((column) => column.total > 0 || alwaysShown.includes(column.name))
            .map((column) => (
              <Column key={column.name} column={column} />
            ))}
        </div>
      )}
    </Loaded>
  );
}

function Column({ column }: { column: ReportColumn }) {
  return (
    <Panel title={spaced(column.name)} aside={totalOf(column)}>
      {column.total === 0 && <Empty text={column.name === "ready" ? "`belay task add` files one." : "None."} />}
      {column.items.map((card) => (
        <Card key={card.id} card={card} />
      ))}
      {column.total > column.items.length && (
        <a href={href("tasks", { status: column.name })}>See all {totalOf(column)}</a>
      )}
    </Panel>
  );
}

function Card({ card }: { card: ReportCard }) {
  return (
    <a class="card" href={recordHref(card)}>
      <span class="muted small">
        <Priority priority={card.priority} /> {card.ref || shortID(card.id)} {card.holder && `· ${card.holder} `}
        {card.conflicted && <Tag status="conflict" />}
      </span>
      {card.title}
    </a>
  );
}
