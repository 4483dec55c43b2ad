import type { Element } from "hast";
import { sanitize } from "hast-util-sanitize";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { toHast } from "mdast-util-to-hast";
import { gfm } from "micromark-extension-gfm";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { toElements } from "./hast";
import { highlight } from "./highlight";
import "./Markdown.css";

/** Markdown shows what an agent or a person wrote. HTML in it stays text, and it loads nothing. */
export function Markdown({ text }: { text: string }) {
  const content = useMemo(() => render(text), [text]);
  return <div class="markdown">{content}</div>;
}

function render(text: string): ComponentChildren {
  const parsed = fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
  const tree = toHast(parsed, { handlers: { html: (_, node) => ({ type: "text", value: node.value }) } });
  return toElements(sanitize(tree), { a: Link, img: Picture, code: Code });
}

interface Props {
  node?: Element;
  children?: ComponentChildren;
}

/** A link without a host leads nowhere from here, so it only tells where it pointed. */
function Link({ node, children }: Props) {
  const address = String(node?.properties.href ?? node?.properties.src ?? "");
  if (!/^(https?:\/\/|mailto:)/i.test(address)) {
    return (
      <span class="unlinked" title={address}>
        {children}
      </span>
    );
  }
  return (
    <a href={address} title={address} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function Picture({ node }: Props) {
  return <Link node={node}>Picture: {String(node?.properties.alt || node?.properties.src || "")}</Link>;
}

function Code({ node, children }: Props) {
  const language = String(node?.properties.className ?? "").replace(/^language-/, "");
  if (!language || typeof children !== "string") {
    return <code>{children}</code>;
  }
  const lines = highlight(children.trimEnd().split("\n"), language);
  return <code>{lines.flatMap((line) => [line, "\n"])}</code>;
}
