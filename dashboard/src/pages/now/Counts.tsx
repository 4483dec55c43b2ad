import { useRead } from "../../api/useRead";
import { href } from "../../route";
import { Loaded } from "../../ui/Loaded";
import { spaced } from "../../ui/labels";
import { totalOf } from "../../ui/Pager";
import { taskColumns } from "../tasks/columns";

/** Counts leads to the tasks of each status. */
export function Counts() {
  const read = useRead("board", { limit: 1 });
  return (
    <nav class="now-counts" aria-label="Tasks by status">
      <Loaded read={read}>
        {(board) =>
          taskColumns(board).map((column) => (
            <a key={column.name} href={href("tasks", { status: column.name })}>
              <strong>{totalOf(column)}</strong> {spaced(column.name)}
            </a>
          ))
        }
      </Loaded>
    </nav>
  );
}
