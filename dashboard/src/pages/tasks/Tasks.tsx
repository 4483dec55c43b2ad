import { href, param } from "../../route";
import { Clear } from "../../ui/Filters";
import { Page } from "../../ui/layout";
import { NamedRecord } from "../../ui/NamedRecord";
import { Search } from "../../ui/Search";
import { Board } from "./Board";
import { TaskList } from "./TaskList";
import "./Tasks.css";

export function Tasks() {
  const query = param("q");
  const isBoard = param("view") === "board" && !query;

  return (
    <Page title="Tasks">
      <div class="toolbar">
        <nav class="task-tabs" aria-label="Views">
          <a href={href("tasks")} aria-current={!isBoard}>
            List
          </a>
          <a href={href("tasks", { view: "board" })} aria-current={isBoard}>
            Board
          </a>
        </nav>
        <Search label="Search tasks by words, id or ref" />
        <Clear names={["q"]} />
      </div>
      <NamedRecord query={query} />
      {isBoard ? <Board /> : <TaskList />}
    </Page>
  );
}
