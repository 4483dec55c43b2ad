
// graph draws each node to the right of those that lead to it.
function graph(label, nodes, edges) {
  const width = 196, height = 46, across = 244, down = 60;
  const depth = new Map(nodes.map(node => [node.id, 0])), at = new Map(), filled = [];
  for (let round = 0; round < nodes.length; round++) { // clones may have made a cycle between them
    for (const {from, to} of edges) depth.set(to, Math.min(Math.max(depth.get(to), depth.get(from) + 1), nodes.length));
  }
  for (const {id} of nodes) {
    const column = depth.get(id), row = filled[column] ?? 0;
    filled[column] = row + 1;
    at.set(id, {x: 4 + column * across, y: 4 + row * down});
  }
  const arrow = ({from, to, type}) => {
    const a = at.get(from), b = at.get(to), x = a.x + width, y = height / 2;
    return svg("path", {class: type && type !== "after" && "soft", "marker-end": "url(#tip)", d: `M${x} ${a.y + y}C${x + 28} ${a.y + y} ${b.x - 28} ${b.y + y} ${b.x - 2} ${b.y + y}`});
  };
  const box = node => {
    const {x, y} = at.get(node.id), letters = [...node.title];
    return svg(node.href ? "a" : "g", {href: node.href, class: tone(node.status)}, svg("title", {}, node.title), svg("rect", {x, y, width, height, rx: 8}),
      svg("text", {x: x + 10, y: y + 19}, letters.length > 24 ? letters.slice(0, 23).join("") + "…" : node.title), svg("text", {x: x + 10, y: y + 36, class: "sub"}, spaced(node.status)));
  };
  return h("div", {class: "scroll", tabindex: 0}, svg("svg", {role: "group", "aria-label": label, width: filled.length * across - 40, height: Math.max(...filled.filter(Boolean)) * down - 6},
    svg("marker", {id: "tip", markerWidth: 6, markerHeight: 6, refX: 5, refY: 3, orient: "auto"}, svg("path", {d: "M0 0L6 3L0 6z"})), edges.map(arrow), nodes.map(box)));
}

// spending draws the running sum of the cost of some runs or, without prices, of their tokens.
function spending(runs) {
  const priced = runs.some(run => Number(run.cost) > 0);
  let sum = 0;
  const points = runs.map(run => ({time: new Date(run.at), amount: priced ? Number(run.cost) : run.usage.input_tokens + run.usage.output_tokens}))
    .sort((a, b) => a.time - b.time).map(({time, amount}) => ({time, sum: sum += amount}));
  if (sum === 0) return empty("No tokens have been reported yet. With a `[[price]]` in the settings, this shows money.");
  const first = points[0].time, last = points.at(-1).time, said = priced ? sum.toFixed(sum < 1 ? 4 : 2) : count(sum, "token");
  const x = p => 10 + 380 * (p.time - first) / (last - first || 1), y = p => 120 - 95 * p.sum / sum;
  const when = time => time.toLocaleString([], {dateStyle: "short", timeStyle: "short"});
  return svg("svg", {class: "chart", viewBox: "0 0 400 142", role: "img", "aria-label": said + " in all"},
    svg("path", {d: "M10 120H390"}), svg("path", {class: "curve", d: "M10 120" + points.map(p => `H${x(p)}V${y(p)}`).join("")}),
    points.map(p => svg("circle", {cx: x(p), cy: y(p), r: 3})), svg("text", {x: 390, y: 15, "text-anchor": "end"}, said + " in all"),
    svg("text", {x: 10, y: 136, class: "sub"}, when(first)), svg("text", {x: 390, y: 136, class: "sub", "text-anchor": "end"}, when(last)));
}
