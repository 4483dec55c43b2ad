import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import { useEffect, useId, useMemo, useRef, useState } from "preact/hooks";
import { type Box, type GraphEdge, type GraphNode, layOut, nodeHeight, nodeWidth } from "./graphLayout";
import { spaced, toneOf } from "./labels";
import "./Graph.css";

interface Props {
  label: string;
  nodes: GraphNode[];
  edges: GraphEdge[];
  /** The id of the node that the graph is about. */
  focus?: string;
}

/** Below this scale, titles cannot be read. */
const readableScale = 0.7;
const zoomStep = 1.3;
const panStep = 60;
const [minHeight, maxHeight] = [110, 600];

const directions: Record<string, [number, number]> = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** Graph draws what leads to what, from left to right. A soft edge is dashed. */
export function Graph({ label, nodes, edges, focus }: Props) {
  const shape = JSON.stringify([nodes.map((node) => node.id), edges]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new title or status moves nothing
  const layout = useMemo(() => layOut(nodes, edges), [shape]);
  const height = Math.min(Math.max(layout.height, minHeight), maxHeight);

  const canvas = useRef<SVGSVGElement>(null);
  const arrow = useId();
  const [view, setView] = useState(zoomIdentity);
  const zoomer = useMemo(() => zoom<SVGSVGElement, unknown>().scaleExtent([0.05, 3]).filter(isForGraph), []);

  function centre({ x, y }: Box, scale: number): void {
    if (canvas.current) {
      const middle = zoomIdentity.translate(canvas.current.clientWidth / 2, height / 2);
      zoomer.transform(select(canvas.current), middle.scale(scale).translate(-x, -y));
    }
  }

  function fittingScale(): number {
    return Math.min(1, (canvas.current?.clientWidth || layout.width) / layout.width, height / layout.height);
  }

  function fit(): void {
    centre({ x: layout.width / 2, y: layout.height / 2 }, fittingScale());
  }

  function scaleBy(factor: number): void {
    if (canvas.current) {
      zoomer.scaleBy(select(canvas.current), factor);
    }
  }

  function handleKey(event: KeyboardEvent): void {
    const direction = directions[event.key];
    if (!canvas.current || event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }

    if (direction) {
      event.preventDefault();
      zoomer.translateBy(select(canvas.current), (direction[0] * panStep) / view.k, (direction[1] * panStep) / view.k);
    } else if (event.key === "+" || event.key === "=") {
      scaleBy(zoomStep);
    } else if (event.key === "-") {
      scaleBy(1 / zoomStep);
    } else if (event.key === "0") {
      fit();
    }
  }

  // biome-ignore lint/correctness/useExhaustiveDependencies: the view starts over only with a new layout
  useEffect(() => {
    if (!canvas.current) {
      return undefined;
    }
    zoomer.on("zoom", (event: D3ZoomEvent<SVGSVGElement, unknown>) => setView(event.transform));
    select(canvas.current).call(zoomer);

    const start = layout.boxes.get(focus ?? nodes[0]?.id ?? "");
    const resizes = new ResizeObserver(() => {
      if (start && fittingScale() < readableScale) {
        centre(start, readableScale);
      } else {
        fit();
      }
    });
    resizes.observe(canvas.current);
    return () => resizes.disconnect();
  }, [layout]);

  return (
    <div class="graph">
      <svg ref={canvas} height={height} role="application" aria-label={label} tabindex={0} onKeyDown={handleKey}>
        <marker id={arrow} viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
          <path d="M0 0 8 4 0 8z" />
        </marker>
        <g transform={view.toString()}>
          {layout.lines.map((line) => (
            <path key={line.id} class={line.soft ? "edge soft" : "edge"} d={line.path} marker-end={`url(#${arrow})`} />
          ))}
          {nodes.map((node) => {
            const box = layout.boxes.get(node.id);
            const isFocus = node.id === focus;
            return (
              box && <Node key={node.id} node={node} box={box} isFocus={isFocus} show={() => centre(box, view.k)} />
            );
          })}
        </g>
      </svg>
      <div class="toolbar">
        <span class="muted small">Drag or use the arrow keys to move. Ctrl and the wheel, or + and −, zoom.</span>
        <button type="button" aria-label="Zoom out" onClick={() => scaleBy(1 / zoomStep)}>
          −
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => scaleBy(zoomStep)}>
          +
        </button>
        <button type="button" onClick={fit}>
          Fit
        </button>
      </div>
    </div>
  );
}

/** The plain wheel is left to scroll the page. */
function isForGraph(event: MouseEvent): boolean {
  return event.type === "wheel" ? event.ctrlKey || event.metaKey : !event.button;
}

interface NodeProps {
  node: GraphNode;
  box: Box;
  isFocus: boolean;
  /** Brings the node into view. */
  show: () => void;
}

function Node({ node, box, isFocus, show }: NodeProps) {
  function showIfByKeyboard(event: FocusEvent): void {
    if (event.target instanceof Element && event.target.matches(":focus-visible")) {
      show();
    }
  }

  return (
    <foreignObject x={box.x - nodeWidth / 2} y={box.y - nodeHeight / 2} width={nodeWidth} height={nodeHeight}>
      <a
        class={`node ${toneOf(node.status) ?? ""}`}
        href={node.href}
        title={node.title}
        aria-current={isFocus}
        onFocus={showIfByKeyboard}
      >
        <span>{node.title}</span>
        <small>{spaced(node.status)}</small>
      </a>
    </foreignObject>
  );
}
