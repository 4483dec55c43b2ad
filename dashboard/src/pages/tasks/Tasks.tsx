import { href, param } from "../../route";
import { Clear } from "../../ui/Filters";
import { Page } from "../../ui/layout";
import { Search } from "../../ui/Search";
import { SearchResults } from "../../ui/SearchResults";
import { Board } from "./Board";
import { TaskList } from "./TaskList";
import "./Tasks.css";

export function Tasks() {
  const query = param("q");
  const isBoard = param("view") === "board";

  return (
    <Page title="Tasks">
      <div class="toolbar">
        <nav class="task-tabs" aria-label="Views">
          <a href={href("tasks")} aria-current={!query && !isBoard}>
            List
          </a>
          <a href={href("tasks", { view: "board" })} aria-current={!query && isBoard}>
            Board
          </a>
        </nav>
        <Search label="Search all tasks by words, id or ref" />
        <Clear names={["q"]} />
      </div>
      {query && <SearchResults query={query} kinds={["task"]} />}
      {!query && (isBoard ? <Board /> : <TaskList />)}
    </Page>
  );
}
