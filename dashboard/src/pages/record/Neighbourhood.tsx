import type { RecordcmdView } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { hrefWith, param, recordHref } from "../../route";
import { Graph } from "../../ui/Graph";
import { Loaded } from "../../ui/Loaded";
import { count } from "../../ui/labels";
import { Panel } from "../../ui/layout";

const [few, many] = [12, 80];
const drawnLinks = ["after", "soft_after", "parent"];

/** Neighbourhood draws the tasks that are nearest to one. */
export function Neighbourhood({ task }: { task: RecordcmdView }) {
  const limit = param("graph") === "more" ? many : few;
  const hasNeighbours = task.links.some((link) => drawnLinks.includes(link.type));
  const drawing = useRead("task.graph", hasNeighbours ? { id: task.id, limit } : undefined);
  if (!hasNeighbours) {
    return null;
  }

  return (
    <Panel title="Neighbourhood">
      <p class="empty small">
        An arrow leads to what a task blocks. A dashed one leads to its parent, or is only advice.
      </p>
      <Loaded read={drawing}>
        {({ nodes, edges, cut }) => (
          <>
            <Graph
              label="Neighbourhood"
              focus={task.id}
              nodes={nodes.map((node) => ({ ...node, href: recordHref(node) }))}
              edges={edges.map(({ from, to, type }) => ({ from, to, soft: type !== "after" }))}
            />
            {cut && (
              <p class="empty">
                Only the nearest {count(nodes.length, "task")} are drawn. Open one to go on from there.{" "}
                {limit === few && <a href={hrefWith({ graph: "more" })}>Draw more</a>}
              </p>
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
