import { graphlib, layout } from "@dagrejs/dagre";

export const [nodeWidth, nodeHeight] = [220, 62];

export interface GraphNode {
  id: string;
  title: string;
  status: string;
  href?: string;
}

export interface GraphEdge {
  from: string;
  to: string;
  soft?: boolean;
}

/** The middle of a node. */
export interface Box {
  x: number;
  y: number;
}

interface Layout {
  width: number;
  height: number;
  boxes: Map<string, Box>;
  lines: { id: string; path: string; soft: boolean }[];
}

/** Places the nodes, which may form cycles. An edge to a node that is not given is left out. */
export function layOut(nodes: GraphNode[], edges: GraphEdge[]): Layout {
  const graph = new graphlib.Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 8, ranksep: 48, marginx: 12, marginy: 12 });

  // The library keeps names as an object's keys, where one such as "constructor" would go astray.
  const names = new Map(nodes.map((node, index) => [node.id, `n${index}`]));
  for (const name of names.values()) {
    graph.setNode(name, { width: nodeWidth, height: nodeHeight });
  }
  for (const edge of edges) {
    const from = names.get(edge.from);
    const to = names.get(edge.to);
    if (from && to && !(edge.soft && graph.hasEdge(from, to))) {
      graph.setEdge(from, to, { soft: edge.soft === true });
    }
  }
  if (nodes.length === 0) {
    return { width: 1, height: 1, boxes: new Map(), lines: [] };
  }

  layout(graph);
  const { width = 1, height = 1 } = graph.graph();
  const boxes = new Map<string, Box>([...names].map(([id, name]) => [id, graph.node(name)]));
  const lines = graph.edges().map((ends) => {
    const { points, soft } = graph.edge(ends);
    return { id: `${ends.v} ${ends.w}`, path: curveThrough(points), soft };
  });
  return { width, height, boxes, lines };
}

/** Returns a path from the first point to the last, which bends at the others. */
function curveThrough(points: Box[]): string {
  const parts = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0 || next === undefined) {
      return `${index === 0 ? "M" : "L"}${x} ${y}`;
    }
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return parts.join("");
}
