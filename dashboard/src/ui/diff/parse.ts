// Reads a unified diff as git or Belay writes it. The diff package's parser refuses one that was cut, and drops what is
// said of binary files.

export interface Line {
  kind: "same" | "added" | "removed" | "hunk";
  text: string;
  /** Its numbers in the versions that have it. */
  before?: number;
  after?: number;
  lacksNewline?: boolean;
}

export interface FilePatch {
  path: string;
  renamedFrom?: string;
  status: "changed" | "new" | "deleted";
  oldMode?: string;
  newMode?: string;
  /** What the patch says in place of lines: that the file is binary, or that it was cut. */
  remarks: string[];
  lines: Line[];
  added: number;
  removed: number;
}

const hunkHeader = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const fileHeader = /^(old mode|new mode|(?:new|deleted) file mode|rename from|rename to|copy to|---|\+\+\+) (.*)$/s;
const needlessHeader = /^(index |(dis)?similarity index |copy from |$)/;

export function parsePatch(patch: string): FilePatch[] {
  const files: FilePatch[] = [];
  const hunk = { before: 0, after: 0, endBefore: 0, endAfter: 0 };

  function begin(path: string): FilePatch {
    const file = emptyPatch(path);
    files.push(file);
    return file;
  }

  for (const text of patch.replace(/\n$/, "").split("\n")) {
    let file = files.at(-1);
    const isInHunk = hunk.before < hunk.endBefore || hunk.after < hunk.endAfter;
    const last = file?.lines.at(-1);

    if (last && text.startsWith("\\")) {
      last.lacksNewline = true;
    } else if (file && isInHunk && text.startsWith("+")) {
      file.lines.push({ kind: "added", text: text.slice(1), after: hunk.after++ });
      file.added++;
    } else if (file && isInHunk && text.startsWith("-")) {
      file.lines.push({ kind: "removed", text: text.slice(1), before: hunk.before++ });
      file.removed++;
    } else if (file && isInHunk && (text.startsWith(" ") || text === "")) {
      file.lines.push({ kind: "same", text: text.slice(1), before: hunk.before++, after: hunk.after++ });
    } else if (text.startsWith("diff --git ")) {
      Object.assign(hunk, { endBefore: 0, endAfter: 0 });
      begin(pathInHeader(text.slice("diff --git ".length)));
    } else if (text !== "") {
      if (file === undefined || (last && text.startsWith("--- "))) {
        file = begin("");
      }
      const range = hunkHeader.exec(text);
      if (range) {
        hunk.before = Number(range[1]);
        hunk.after = Number(range[3]);
        hunk.endBefore = hunk.before + Number(range[2] ?? 1);
        hunk.endAfter = hunk.after + Number(range[4] ?? 1);
        file.lines.push({ kind: "hunk", text });
      } else {
        readHeader(file, text);
      }
    }
  }
  return files;
}

export function emptyPatch(path: string): FilePatch {
  return { path, status: "changed", remarks: [], lines: [], added: 0, removed: 0 };
}

function readHeader(file: FilePatch, text: string): void {
  const [, name, value = ""] = fileHeader.exec(text) ?? [];
  switch (name) {
    case "new file mode":
      file.status = "new";
      file.newMode = value;
      break;
    case "deleted file mode":
      file.status = "deleted";
      break;
    case "old mode":
      file.oldMode = value;
      break;
    case "new mode":
      file.newMode = value;
      break;
    case "rename from":
      file.renamedFrom = unquote(value);
      break;
    case "rename to":
    case "copy to":
      file.path = unquote(value);
      break;
    case "---":
    case "+++":
      if (value === "/dev/null") {
        file.status = name === "---" ? "new" : "deleted";
      } else {
        file.path ||= unquote(value.replace(/\t.*/, "")).replace(/^[ab]\//, "");
      }
      break;
    default:
      if (!needlessHeader.test(text)) {
        file.remarks.push(text);
      }
  }
}

/** Both names are the same but in a rename, whose own headers follow. So a name may hold anything, even " b/". */
function pathInHeader(names: string): string {
  const second = names.slice(Math.ceil(names.length / 2));
  const isTwice = names.startsWith(`${second.replace("b/", "a/")} `);
  return isTwice ? unquote(second).slice("b/".length) : "";
}

const escapes: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

function unquote(name: string): string {
  if (!/^".*"$/s.test(name)) {
    return name;
  }
  return name.slice(1, -1).replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octal: string | undefined, letter: string) => {
    if (octal === undefined) {
      return escapes[letter] ?? letter;
    }
    const bytes = Uint8Array.from(octal.slice(1).split("\\"), (digits) => Number.parseInt(digits, 8));
    return new TextDecoder().decode(bytes);
  });
}
