import type { TaskListed, TaskStatusCount } from "../../api/actions.gen";
import type { Input } from "../../api/client";
import { useRead } from "../../api/useRead";
import { param } from "../../route";
import { Choose, Clear, filterHref, Word } from "../../ui/Filters";
import { Empty, Loaded } from "../../ui/Loaded";
import { count, spaced, Tag } from "../../ui/labels";
import { Panel } from "../../ui/layout";
import { Pager, paging } from "../../ui/Pager";
import { Priority, RecordList, RecordRow } from "../../ui/RecordList";

const filters = ["priority", "type", "tag", "holder", "parent"];
const priorities = ["0", "1", "2", "3", "4"].map((n): [string, string] => [n, `P${n}`]);

/** The board's two columns of open tasks, which the address names as if they were statuses. */
const sortsOfOpen = ["ready", "waiting"] as const;

const unfinished = "unfinished";

const shownTags = 2;

export function TaskList() {
  const page = paging();
  const tasks = useRead("task.list", { ...askedFor(), details: true, limit: page.limit, offset: page.offset });
  const isFiltered = ["q", "status", ...filters].some(param);

  // The counts stay while another status or page loads, and so does the focus.
  const counted = useRead("task.list", { ...askedFor(), status: "done", only: undefined, details: true, limit: 1 });

  return (
    <>
      <div class="toolbar">
        <Choose name="priority" label="Priority" options={[["", "Any priority"], ...priorities]} />
        <Word name="type" label="Type" />
        <Word name="tag" label="Tag" />
        <Word name="holder" label="Held by" />
        <Word name="parent" label="Parent" />
        <Clear names={filters} />
      </div>
      <Statuses counts={counted?.ok ? (counted.data.counts ?? []) : []} />
      <Panel
        title="Most urgent first"
        aside={tasks?.ok && (tasks.data.total_capped ? "over " : "") + count(tasks.data.total, "task")}
      >
        <Loaded read={tasks}>
          {(list) => (
            <>
              {list.total === 0 && (
                <Empty text={isFiltered ? "No task matches." : "No task is unfinished. `belay task add` files one."} />
              )}
              <RecordList>
                {list.items.map((task) => (
                  <TaskRow key={task.id} task={task} />
                ))}
              </RecordList>
              <Pager list={list} paging={page} />
            </>
          )}
        </Loaded>
      </Panel>
    </>
  );
}

/** Returns the status to list, where "" is the unfinished. A search looks at all tasks, until a status is chosen. */
function askedStatus(): string {
  const status = param("status") || (param("q") ? "all" : "");
  return status === unfinished ? "" : status;
}

function askedFor(): Input<"task.list"> {
  const only = sortsOfOpen.find((sort) => sort === param("status"));
  return {
    status: only ? "open" : askedStatus() || undefined,
    only,
    query: param("q") || undefined,
    priority: param("priority") ? Number(param("priority")) : undefined,
    type: param("type") || undefined,
    tag: param("tag") || undefined,
    holder: param("holder") || undefined,
    parent: param("parent") || undefined,
  };
}

function Statuses({ counts }: { counts: TaskStatusCount[] }) {
  const asked = askedStatus();
  const isListed = counts.length === 0 || counts.some(({ status }) => status === asked);
  return (
    <nav class="task-tabs statuses" aria-label="Statuses">
      {counts.map(({ status, total }) => (
        <a key={status} href={filterHref({ status: status || unfinished })} aria-current={status === asked}>
          {spaced(status || unfinished)} <b>{total?.toLocaleString("en")}</b>
        </a>
      ))}
      {!isListed && (
        <a href={filterHref({})} aria-current="true">
          {spaced(asked)}
        </a>
      )}
    </nav>
  );
}

function TaskRow({ task }: { task: TaskListed }) {
  const tags = task.tags ?? [];
  return (
    <RecordRow record={task} lead={task.priority !== undefined && <Priority priority={task.priority} />}>
      {task.holder && <strong>{task.holder}</strong>}
      {tags.slice(0, shownTags).map((tag) => (
        <span key={tag} class="tag">
          {tag}
        </span>
      ))}
      {tags.length > shownTags && <span title={tags.join(", ")}>+{tags.length - shownTags}</span>}
      {task.type && task.type !== "task" && <Tag status={task.type} />}
    </RecordRow>
  );
}
