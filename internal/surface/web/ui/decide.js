
// choices offers some decisions on a record. Each is a label, and a function from the typed text to its calls.
function choices(id, prompt, ...options) {
  if (session.readOnly) return null;
  const field = prompt && h("input", {name: id + prompt, "aria-label": prompt, placeholder: prompt});
  return h("div", {class: "choices"}, field, options.map(([label, calls], i) =>
    h("button", {name: id + label, class: i === 0 && "first", click: () => decide(label, calls(field ? field.value.trim() : ""))}, label)));
}

const requestChoices = ({id, options}) => options.length
  ? choices(id, "A note", ...options.map(answer => [answer, note => [["request.resolve", {id, answer, note}]]]))
  : choices(id, "Your answer", ["Answer", answer => [["request.resolve", {id, answer}]]]);

const noteChoices = ({id}) => choices(id, "Why, if you reject it",
  ["Promote", () => [["memory.promote", {id}]]], ["Reject", reason => [["memory.reject", {id, reason}]]]);

const proposalChoices = ({id}) => choices(id, "Why, if you refuse it",
  ["Approve", () => [["proposal.approve", {id}]]], ["Refuse", reason => [["proposal.reject", {id, reason}]]]);

// A verdict is on the files that the reader saw, so it keeps the digest from when the page was opened.
function reviewChoices({id, digest}) {
  const seen = session.digests[id] ??= digest;
  return choices(id, "What you found", ...[["Accept", "accept"], ["Request changes", "request_changes"], ["Reject", "reject"]].map(([label, verdict]) =>
    [label, note => [["task.review", {id, verdict, note, digest: seen}]]]));
}

function settling(record, {field, values}, kept) {
  const id = record.id;
  if (field === "supersedes") return [id, ...values.map(v => v.value)].filter((other, i, all) => other !== kept && all.indexOf(other) === i).map(id => ["record.transition", {id, status: "archived"}]);
  if (field === "status") return [["record.transition", {id, status: kept}]];
  if (field === "removed") return [[kept && kept !== "edited" ? "record.remove" : "record.restore", {id}]];
  if (field === "claim") return [["task.break", {id, reason: "Two clones had claimed it"}]];
  return [["record.update", {id, set: {[field]: kept}, if_version: record.version}]];
}

const conflictPanel = record => conflict => panel("Conflict in " + spaced(conflict.field), "", rows(conflict.values.map((rival, i) =>
  line(rival.value || "(nothing)", "", dotted(rival.author, ago(rival.at)),
    choices(record.id + conflict.field + i, "", [conflict.field === "claim" ? "Free the task" : "Keep this", () => settling(record, conflict, rival.value)])))));
