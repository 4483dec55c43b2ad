
const session = {readOnly: true, digests: {}, follows: false, drawn: "", turn: 0};
const $ = selector => document.querySelector(selector);

// A token is kept for this tab alone, and is no cookie, so no other page can have the browser send it.
function call(path, options = {}) {
  const token = sessionStorage.getItem("token");
  return fetch(path, {...options, headers: token ? {Authorization: "Bearer " + token} : {}});
}

async function look(page, query) {
  const reply = await call(`view/${page}?${new URLSearchParams(query)}`), view = await reply.json();
  if (!reply.ok) throw view.error;
  return view;
}

function notice(sort, ...said) {
  $("#notice").replaceChildren(h("section", {class: sort}, said, h("button", {click: () => $("#notice").replaceChildren()}, "Close")));
}

async function decide(label, calls) {
  try {
    for (const [action, input] of calls) dataOf(await (await call("api/v1/" + action, {method: "POST", body: JSON.stringify(input)})).json());
    notice("good", h("p", {}, "Done: " + label));
  } catch (error) {
    notice("bad", failure(error));
  }
  session.digests = {};
  await draw();
}

function signIn() {
  return [title("This server needs a token"), asking("Token", "", token => { sessionStorage.setItem("token", token); draw(); }, "password"),
    empty((sessionStorage.getItem("token") ? "It does not know that one. " : "") + "`belay token add NAME --role person` makes one.")];
}

// show swaps the page, and keeps what the reader has typed, where the focus is, and how far things are scrolled.
function show(content, isNew) {
  const main = $("main"), next = h("div", {}, content), all = selector => [...main.querySelectorAll(selector)];
  if (!isNew && next.innerHTML === session.drawn) return;
  session.drawn = next.innerHTML;
  const focused = main.contains(document.activeElement) && document.activeElement, same = e => e.name || e.getAttribute("href");
  const typed = new Map(all("input").map(e => [e.name, e.value])), caret = [focused.selectionStart, focused.selectionEnd];
  const scrolled = all("pre, .scroll").map(e => [e.scrollLeft, e.scrollTop, e.scrollTop + e.clientHeight >= e.scrollHeight - 4]);
  main.replaceChildren(next);
  all("pre, .scroll").forEach((e, i) => {
    const [left, top, atEnd] = !isNew && scrolled[i] || [0, 0, true];
    e.scrollTo(left, e.matches(".log") && atEnd ? e.scrollHeight : top);
  });
  if (isNew) {
    scrollTo(0, 0);
    return main.focus({preventScroll: true});
  }
  for (const e of all("input")) e.value = typed.get(e.name) ?? e.value;
  const again = focused && same(focused) && all("input, button, a").find(e => same(e) === same(focused));
  if (again) again.focus({preventScroll: true});
  if (again?.setSelectionRange) again.setSelectionRange(...caret);
}

function route() {
  const [name, query] = location.hash.slice(2).split("?");
  return [Object.hasOwn(pages, name) ? name : "now", new URLSearchParams(query)];
}

async function draw() {
  const [page, query] = route(), turn = ++session.turn;
  let content;
  session.follows = false;
  try {
    const view = await look(page, query);
    session.readOnly = view.read_only;
    $("#project").textContent = view.name;
    $("#you").textContent = dotted(view.whoami.data?.name, view.read_only && "read-only");
    document.title = `${view.name} · Belay`;
    content = await pages[page](view, query);
  } catch (error) {
    content = error.code === "unauthorized" ? signIn() : [title("This cannot be shown"), failure(error)];
  }
  if (turn !== session.turn) return;
  const section = {change: "changes", mission: "missions", health: "memory", doctor: "system"}[page] ?? page;
  for (const a of document.querySelectorAll("nav a")) a.ariaCurrent = a.hash === "#/" + section ? "page" : null;
  show(content, $("main").dataset.shows !== location.hash);
  $("main").dataset.shows = location.hash;
}

// refresh leaves alone the pages that read everything.
const refresh = () => ["doctor", "health"].includes(route()[0]) || draw();

// listen reads the event stream itself, since an EventSource cannot send a token.
async function listen() {
  const live = on => { $("#live").className = on ? "on" : ""; $("#live").textContent = on ? "live" : "offline"; };
  for (;;) {
    try {
      const reply = await call("events"), events = reply.body.getReader();
      while (reply.ok && !(await events.read()).done) {
        live(true);
        await refresh();
      }
    } catch { /* the server is away, and is tried again */ }
    live(false);
    await new Promise(resolve => setTimeout(resolve, 2000));
  }
}

addEventListener("hashchange", () => { session.digests = {}; $("#notice").replaceChildren(); draw(); });
setInterval(() => session.follows && refresh(), 1000);
draw().then(listen);
