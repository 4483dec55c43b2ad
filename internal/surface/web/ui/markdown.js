// A small part of Markdown. HTML stays text, an image is never loaded, and only a web address becomes a link.

function inline(text) {
  return text.split(/(`[^`\n]+`|\*\*[^*\n]+\*\*|\*[^*\s][^*\n]*\*|\[[^[\]\n]+\]\(https?:\/\/[^\s()]+\))/).map((part, i) => {
    if (i % 2 === 0) return part;
    if (part[0] === "`") return h("code", {}, part.slice(1, -1));
    if (part[0] === "*") return part[1] === "*" ? h("strong", {}, part.slice(2, -2)) : h("em", {}, part.slice(1, -1));
    const [label, href] = part.slice(1, -1).split("](");
    return h("a", {href, title: href, rel: "noopener noreferrer"}, label);
  });
}

function markdown(text) {
  const lines = (text ?? "").split(/\r?\n/), blocks = [];
  const item = /^\s*([-*]|\d+\.) /, special = /^(```|#{1,6} |>|\s*([-*]|\d+\.) |\s*$)/;
  let at = 0;
  const take = test => {
    const from = at;
    while (at < lines.length && test(lines[at])) at++;
    return lines.slice(from, at);
  };
  while (at < lines.length) {
    const first = lines[at];
    if (first.startsWith("```")) {
      at++;
      blocks.push(h("pre", {tabindex: 0}, take(l => !l.startsWith("```")).join("\n")));
      at++;
    } else if (/^#{1,6} /.test(first)) blocks.push(h("h3", {}, inline(lines[at++].replace(/^#+ /, ""))));
    else if (first.startsWith(">")) blocks.push(h("blockquote", {}, inline(take(l => l.startsWith(">")).map(l => l.slice(1)).join("\n"))));
    else if (item.test(first)) blocks.push(h(/^\s*\d/.test(first) ? "ol" : "ul", {}, take(l => item.test(l)).map(l => h("li", {}, inline(l.replace(item, ""))))));
    else if (!first.trim()) at++;
    else blocks.push(h("p", {}, inline(take(l => !special.test(l)).join("\n"))));
  }
  return blocks.length > 0 && h("div", {class: "prose"}, blocks);
}

const diff = text => h("pre", {tabindex: 0}, text.trimEnd().split("\n").map(l => h("span", {class: {"+": "good", "-": "bad", "@": "busy"}[l[0]]}, l)));
