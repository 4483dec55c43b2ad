
const title = said => h("h1", {}, said);
const search = (page, label, query) => asking(label, query.get("q") ?? "", q => { location.hash = `#/${page}?${new URLSearchParams({q})}`; });
const column = (board, name) => [...board.needs_person, ...board.columns].find(c => c.name === name);
const proposalLine = p => line(link(p), "proposal", dotted(p.from, ago(p.at), p.why));
const changeLine = c => itemLine(c, dotted(c.agent, ago(c.at), count(c.file_count, "file"), c.task_title), (c.notes ?? []).map(note => h("small", {}, note.kind + ": ", link(note))));
const pendingLine = note => itemLine(note, note.kind, noteChoices(note));

// dataOf ends a page that cannot do without a reply.
function dataOf(reply) {
  if (!reply?.ok) throw reply?.error ?? {message: "That link is not whole."};
  return reply.data;
}

function ailments(health) {
  return ["stale", "contradicted", "orphaned", "expired"].flatMap(name => health[name].items.map(note => line(link(note), name, note.why)));
}

// Each page takes the replies of its actions, and its query.
const pages = {
  now(view) {
    const board = dataOf(view.board), of = name => column(board, name);
    const waiting = [
      dataOf(view.status).lost.map(lost => line(lost.paths.join(", "), "lost", ago(lost.at), markdown(lost.said))),
      dataOf(view["request.list"]).items.map(r => line(link(r), "request", dotted(r.from, ago(r.at)), markdown(r.body), requestChoices(r))),
      dataOf(view["proposal.list"]).items.map(proposalLine),
      [...of("reviews").items, ...of("in_review").items].map(task => itemLine(task, "Open it to give a verdict")),
      dataOf(view["memory.pending"]).items.map(pendingLine),
      of("conflicts").items.map(item => itemLine(item, "Open it to choose a side")),
    ].flat();
    const needs = panel("Needs a person", String(waiting.length), rows(waiting, "Nothing waits for you."));
    needs.classList.toggle("urgent", waiting.length > 0);
    const agentLine = agent => line(agent.name, agent.person ? "person" : agent.tasks.length ? "in_progress" : "idle", dotted(agent.harness, agent.model, "seen " + ago(agent.seen_at)),
      agent.tasks.map(task => h("div", {}, link(task))), h("div", {}, agent.leases.slice(0, 12).map(path => [h("code", {}, path), " "])));
    return [title("Now"),
      h("div", {class: "figures"}, ["ready", "in_progress", "blocked", "done"].map(name => panel(spaced(name), "", h("a", {href: "#/tasks"}, h("strong", {}, total(of(name))))))),
      split([needs, listing("Recent denials", view.denials, d => line(d.agent, d.action, dotted(ago(d.at), d.why)), "No agent has been stopped lately.")],
        [listing("At work", view.who, agentLine, "Nobody is at work. An agent shows up with its first call."),
          board.assignments.length > 0 && panel("Workers", "", rows(board.assignments.map(a => line(link(a), a.status, dotted(a.agent, a.intent, ago(a.at))))))])];
  },

  tasks(view) {
    const board = dataOf(view.board), {nodes, edges, cut} = dataOf(view["task.graph"]);
    const columns = [...board.columns.slice(0, 3), {...column(board, "reviews"), name: "for a person"}, ...board.columns.slice(3)].filter((c, i) => c.total > 0 || i < 2);
    const linked = nodes.filter(node => edges.some(e => e.from === node.id || e.to === node.id));
    const card = task => line(link(task), task.conflicted && "conflict", dotted(short(task.id), "P" + task.priority, task.holder));
    return [title("Tasks"),
      h("div", {class: "board"}, columns.map(c => panel(spaced(c.name), total(c), rows(c.items.map(card), c.name === "ready" ? "`belay task add` files one." : "None.")))),
      panel("Dependencies", cut && `of the ${nodes.length} most urgent`, linked.length
        ? graph("Dependencies", linked.map(node => ({...node, href: place(node)})), edges)
        : empty("No unfinished task waits for another. `belay task add --after ID` makes one do so."))];
  },

  memory(view, query) {
    const health = dataOf(view["memory.health"]);
    return [title("Memory"), search("memory", "Search notes and tasks", query), split(
      listing("Results", view.search, hit => itemLine(hit, hit.excerpt !== hit.title && hit.excerpt), "Nothing matches. Try fewer words.")
        ?? listing("Latest notes", view["memory.list"], note => itemLine(note), "There is no note yet. `belay remember` keeps one."),
      [listing("Waiting to be let in", view["memory.pending"], pendingLine, "No note waits."),
        panel("Health", "of the latest " + health.notes, rows(ailments(health), "None is stale, contradicted, orphaned or expired."), h("p", {}, h("a", {href: "#/health"}, "Check every note")))])];
  },

  health(view) {
    const health = dataOf(view["memory.health"]);
    return [title("Health of all notes"), panel("Checked", count(health.notes, "note"), rows(ailments(health), "None is stale, contradicted, orphaned or expired."))];
  },

  changes: (view, query) => [title("Changes"), search("changes", "Why is a file as it is? Give its path", query),
    listing("Why " + query.get("q"), view.why, changeLine, "No recorded change has touched it.")
      ?? listing("Timeline", view["change.list"], changeLine, "No change is recorded yet. `belay change seal` records edits.")],

  change(view) {
    const reply = view["change.show"], c = dataOf(reply);
    const check = passed => line(passed.id, "passed", (passed.command ?? [passed.kind]).join(" "), passed.output && h("pre", {tabindex: 0}, passed.output));
    return [title(c.title), split(panel("Diff", count(c.file_count, "file"), reply.warnings.map(empty), c.diff && diff(c.diff)), [
      panel("About", "", facts([["status", tag(c.status)], ["by", c.agent], ["when", ago(c.at)], ["task", c.task && link({id: c.task})], ["worktree", c.worktree], ["digest", h("code", {}, c.digest.slice(0, 16))]])),
      panel("Checks", "", rows((c.checks ?? []).map(check), "No check applied."))])];
  },

  missions: view => [title("Missions"), split(
    listing("Missions and loops", view["mission.list"], m => itemLine(m, dotted(m.recipe, ago(m.at), Number(m.spent.cost) > 0 && "cost " + m.spent.cost)), "There is none yet. Try `belay mission run ideate GOAL`."),
    [listing("Proposals", view["proposal.list"], proposalLine, "No plan, role or skill waits."),
      panel("Cost over time", "", spending(dataOf(view["mission.list"]).items.map(m => ({at: m.at, ...m.spent}))))])],

  async mission(view, query) {
    const m = dataOf(view["mission.show"]), runs = m.task ? dataOf((await look("runs", {id: m.task}))["dispatch.list"]).items : [];
    const run = runs.find(r => r.id === query.get("run")) ?? runs[0], log = run && dataOf((await look("log", {id: run.id}))["dispatch.show"]).log;
    session.follows = run?.status === "running"; // a log grows without a write
    const phase = p => line(p.name + (p.cycle > 1 ? ", cycle " + p.cycle : ""), p.status, p.why?.slice(0, 600),
      !p.why && (p.proofs ?? []).map(proof => h("small", {}, proof.detail.slice(0, 300))),
      p.status === "waiting" && p.request && requestChoices({id: p.request, options: ["approve", "refuse"]}));
    const runLine = r => line(h("a", {href: `${place(m)}&run=${r.id}`}, r.title), r.status, dotted(r.agent, ago(r.at)));
    return [title(m.title), view["mission.show"].warnings.map(empty),
      panel("Phases", "", graph("Phases", m.graph.map(n => ({id: n.name, title: n.name, status: n.status})), m.graph.flatMap(n => n.after.map(from => ({from, to: n.name}))))),
      split([panel("Evidence", "", rows(m.phases.map(phase), "No phase has begun.")),
        panel("Log", run?.agent, log ? h("pre", {class: "log", tabindex: 0}, log) : empty("There is no output on this machine yet."))],
      [panel("About", "", facts([["status", tag(m.status)], ["recipe", m.recipe], ["reason", m.reason?.slice(0, 400)], ["task", m.task && link({id: m.task})], ["branch", m.branch], ["time", Math.round(m.spent.time_ms / 1000) + " s"]])),
        panel("Cost over time", "", spending(m.phases.flatMap(p => p.runs ?? []))), panel("Runs", "", rows(runs.map(runLine), "Nothing has run."))])];
  },

  system(view) {
    const status = dataOf(view.status);
    const runner = r => line(r.runner, r.ready ? "ready" : "not_ready", "", r.lacks.map(lack => h("small", {}, inline(`It lacks ${lack.what}. That prevents ${lack.prevents}.`))));
    return [title("Projects and system"), split([
      listing("Linked projects", view["link.list"], l => line(l.name, l.org ? "organisation" : l.nested ? "nested" : "linked", dotted(l.path, l.fault)), "There is none. `belay link add PATH` links one."),
      listing("Runners", view["mission.preflight"], runner),
    ], [
      panel("Sync", "", empty(status.unsent > 0 ? count(status.unsent, "op") + " not sent yet. `belay sync` sends them." : "Nothing is known to be unsent. The doctor says if this clone has ever synced.")),
      listing("Webhooks", view["webhook.list"], w => line(w.name, w.fault ? "failed" : "ok", dotted(w.format, w.to, count(w.ops_behind, "op") + " behind", w.fault)), "There is none. `belay webhook add` makes one."),
      panel("Doctor", "", h("p", {}, h("a", {href: "#/doctor"}, "Run the doctor"), ". It reads the whole log, which can take a while."))])];
  },

  doctor: view => [title("Doctor"), panel("Checks", "", rows(dataOf(view.doctor).checks.map(c => line(c.name, c.status, inline(dotted(c.detail, c.hint))))))],

  record(view) {
    const r = dataOf(view["record.get"]), review = view["task.review"].data, content = view["proposal.show"].data?.content;
    const isNote = "contradicts" in r;
    const decision = [
      r.kind === "request" && r.status === "waiting" && requestChoices(r),
      r.kind === "proposal" && r.status === "waiting" && proposalChoices(r),
      isNote && ["pending", "proposed"].includes(r.status) && noteChoices(r),
      isNote && r.stale && choices(r.id, "", ["It still holds", () => [["memory.confirm", {id: r.id}]]], ["Archive", () => [["record.transition", {id: r.id, status: "archived"}]]]),
    ];
    const proposed = content && [content.plan, content.roster, content.role && JSON.stringify(content.role, null, 2), ...(content.skill ?? []).map(f => `${f.path}:\n${f.text}`)];
    const op = o => line(o.action, "", dotted(o.author, ago(o.at)),
      o.writes.filter(w => w.value && !["kind", "anchors", "claim"].includes(w.field)).slice(0, 6).map(w => h("small", {}, `${spaced(w.field)}: ${String(w.value).slice(0, 200)}`)));
    return [title(r.title), split([
      r.conflicts.map(conflictPanel(r)),
      panel(r.kind, "", markdown(r.body) || !content && empty("It has no more than its title."), proposed?.filter(Boolean).map(text => h("pre", {tabindex: 0}, text)), decision),
      review && panel("Review", count(review.files.length, "file"), markdown(review.summary),
        facts([["authors", review.authors.join(", ")], ["files", review.files.slice(0, 50).map(f => [h("code", {}, f.path), " "])], ["worktree", review.worktree],
          ["diffs", r.links.filter(l => l.kind === "change").map(change => h("p", {class: "empty"}, link(change)))]]),
        rows(review.rounds.map(v => line(link({id: v.id, title: v.by}), v.status, v.note)), "It has had no round yet."), reviewChoices(review)),
      r.comments.length > 0 && panel("Comments", "", rows(r.comments.map(c => line(c.author, "", ago(c.at), markdown(c.body))))),
      listing("History", view["record.history"], op),
    ], [
      panel("About", "", facts([["status", [tag(r.status), " ", tag(r.stale && "stale")]], ["id", h("code", {}, short(r.id))], ["by", r.author], ["written", ago(r.created_at)], ["held by", r.claim?.agent],
        ["paths", r.paths.map(path => [h("a", {href: "#/changes?" + new URLSearchParams({q: path})}, h("code", {}, path)), " "])], ["tags", r.tags.join(", ")],
        ...["summary", "answer", "reason"].map(name => [name, r[name]])])),
      r.links.length > 0 && panel("Links", "", rows(r.links.filter(l => l.kind !== "lease").slice(0, 50).map(l => itemLine(l, dotted(l.kind, spaced(l.type)))), "None.")),
    ])];
  },
};
