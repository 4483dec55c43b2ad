import type { Element } from "hast";
import { sanitize } from "hast-util-sanitize";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { toHast } from "mdast-util-to-hast";
import { gfm } from "micromark-extension-gfm";
import type { ComponentChildren } from "preact";
import { useErrorBoundary, useMemo } from "preact/hooks";
import { href } from "../route";
import { toElements } from "./hast";
import { highlight } from "./highlight";
import { isTooIntricate } from "./markdownLimits";
import "./Markdown.css";

/** Markdown shows what an agent or a person wrote. HTML in it stays text, and it loads nothing. */
export function Markdown({ text }: { text: string }) {
  const [failure] = useErrorBoundary();
  return <div class="markdown">{failure ? <Plain text={text} /> : <Formatted text={text} />}</div>;
}

function Formatted({ text }: { text: string }) {
  return useMemo(() => render(text), [text]);
}

function render(text: string): ComponentChildren {
  if (isTooIntricate(text)) {
    return <Plain text={text} />;
  }

  const [whole = "", frontMatter] = /^---\r?\n([\w#][\s\S]*?)\r?\n---(?:\r?\n|$)/.exec(text) ?? [];
  const parsed = fromMarkdown(text.slice(whole.length), { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
  if (frontMatter) {
    parsed.children.unshift({ type: "code", lang: "yaml", value: frontMatter });
  }

  const tree = toHast(parsed, { handlers: { html: (_, node) => asWritten(node.value) } });
  return toElements(sanitize(tree), { a: Link, img: Picture, code: Code });
}

function asWritten(html: string): Element {
  return { type: "element", tagName: "samp", properties: {}, children: [{ type: "text", value: html }] };
}

function Plain({ text }: { text: string }) {
  return (
    <>
      <p class="muted small">This text is too long or too intricate to format, so it is shown as it was written.</p>
      <pre class="plain">{text}</pre>
    </>
  );
}

interface Props {
  node?: Element;
  children?: ComponentChildren;
}

/**
 * An imported decision has its file's name as its ref, so a link to a numbered file beside it leads to that record. Any
 * other link without a host leads nowhere from here, and only tells where it pointed.
 */
function Link({ node, children }: Props) {
  const address = String(node?.properties.href ?? node?.properties.src ?? "");
  const sibling = /^(?:\.\/)?(\d+-[\w.-]+)\.md(?:#|$)/.exec(address);
  if (sibling) {
    return <a href={href("record", { id: sibling[1] })}>{children}</a>;
  }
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
