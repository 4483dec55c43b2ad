import type { Root, RootContent } from "hast";
import { common, createLowlight } from "lowlight";
import type { ComponentChildren } from "preact";
import { h } from "preact";
import "./highlight.css";

/** Past these lengths, of a text and of a line, highlighting would hold the page up. */
const maxText = 200_000;
const maxLine = 2000;

const lowlight = createLowlight(common);

/** Returns the language of a file. An extension is a name that the highlighter knows, as a rule. */
export function languageOf(path: string): string {
  return path.split(/[./]/).at(-1)?.toLowerCase() ?? "";
}

/** Returns each line in colour. The lines are read together, since a comment or a string may span several. */
export function highlight(lines: string[], language: string): ComponentChildren[] {
  const text = lines.join("\n");
  const isCostly = text.length > maxText || lines.some((line) => line.length > maxLine);
  if (isCostly || lines.length === 0 || !lowlight.registered(language)) {
    return lines;
  }

  const coloured: ComponentChildren[][] = [[]];
  function add(node: Root | RootContent, classes: string): void {
    if (node.type === "text") {
      for (const [index, part] of node.value.split("\n").entries()) {
        if (index > 0) {
          coloured.push([]);
        }
        coloured.at(-1)?.push(classes ? h("span", { class: classes }, part) : part);
      }
    } else if ("children" in node) {
      const own = node.type === "element" ? [node.properties.className].flat().join(" ") : "";
      for (const child of node.children) {
        add(child, own || classes);
      }
    }
  }
  add(lowlight.highlight(language, text), "");
  return coloured;
}
