"use strict";
// Text only ever becomes a text node. The page's policy forbids every other way in.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(child => child || child === 0));
  return node;
}
const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const tones = {
  good: "done passed completed succeeded applied accepted ok ready resolved",
  bad: "failed blocked rejected timed_out interrupted conflict not_ready",
  busy: "in_progress running offered",
  wait: "waiting in_review in_human_review stale contradicted orphaned expired draft unverified",
};
const tone = status => Object.keys(tones).find(name => tones[name].split(" ").includes(status)) ?? "";
const spaced = name => String(name).replaceAll("_", " ");
const tag = status => status && h("span", {class: "tag " + tone(status)}, spaced(status));
const short = id => id.slice(0, 8);
const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
const total = list => list.total + (list.total_capped ? "+" : "");
const dotted = (...parts) => parts.filter(Boolean).join(" · ");
const place = item => `#/${{change: "change", mission: "mission"}[item.kind] ?? "record"}?id=${encodeURIComponent(item.id)}`;
const link = item => h("a", {href: place(item)}, item.title || short(item.id));

function ago(time) {
  const minutes = Math.floor((Date.now() - new Date(time)) / 60000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return minutes + " min ago";
  return minutes < 1440 ? Math.floor(minutes / 60) + " h ago" : new Date(time).toLocaleDateString();
}

const line = (head, status, detail, ...more) => h("li", {}, h("div", {class: "line"}, h("span", {}, head), tag(status)), detail && h("small", {}, detail), more);
const itemLine = (item, detail, ...more) => line(link(item), item.conflicted ? "conflict" : item.status === "active" ? item.kind : item.status, detail, ...more);
const empty = said => h("p", {class: "empty"}, inline(said));
const rows = (lines, otherwise) => lines.length ? h("ul", {class: "rows"}, lines) : empty(otherwise);
const panel = (title, figure, ...children) => h("section", {}, h("h2", {}, title, figure && figure !== "0" && h("b", {}, figure)), children);
const split = (wide, narrow) => h("div", {class: "split"}, h("div", {}, wide), h("div", {}, narrow));
const facts = pairs => h("dl", {}, pairs.filter(([, value]) => value && value.length !== 0).map(([name, value]) => [h("dt", {}, spaced(name)), h("dd", {}, value)]));
const failure = error => h("p", {class: "fault"}, inline(dotted(error.message, error.hint)));

// listing shows the items of one action's reply, or why there are none.
const listing = (title, reply, show, otherwise) => reply && (reply.ok
  ? panel(title, total(reply.data), rows(reply.data.items.map(show), otherwise))
  : panel(title, "", failure(reply.error)));

function asking(label, value, onSubmit, type = "search") {
  const field = h("input", {type, name: label, "aria-label": label, placeholder: label, value});
  return h("form", {submit(event) { event.preventDefault(); onSubmit(field.value.trim()); }}, field, h("button", {class: "first"}, "Go"));
}
