// Markdown and highlighted code are trees that become elements. No text is ever parsed as HTML.
import type { Nodes } from "hast";
import { type Components, toJsxRuntime } from "hast-util-to-jsx-runtime";
import type { ComponentChildren } from "preact";
import { Fragment, jsx, jsxs } from "preact/jsx-runtime";

export function toElements(tree: Nodes, components?: Partial<Components>): ComponentChildren {
  return toJsxRuntime(tree, {
    Fragment,
    jsx,
    jsxs,
    components,
    elementAttributeNameCase: "html",
    passNode: components !== undefined,
  });
}
