import type { TimelinecmdOwnedFile } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { href, param } from "../../route";
import { Empty, Loaded, Warnings } from "../../ui/Loaded";
import { count } from "../../ui/labels";
import { Page, Panel } from "../../ui/layout";
import { paging } from "../../ui/Pager";
import { Search } from "../../ui/Search";
import { Legend, Lines } from "./Lines";

const linesOnAPage = 1000;

export function File() {
  const path = param("path");
  const line = Number(param("line")) || undefined;
  const { limit, offset } = paging("offset", linesOnAPage);
  const read = useRead("timeline.owners", path ? { path, line, limit, offset } : undefined);

  if (!path) {
    return (
      <Page title="File">
        <Search name="path" label="A file's path" />
        <Empty text="Give a path to see who wrote each of its lines." />
      </Page>
    );
  }

  const file = read?.ok ? read.data.path : path;
  const links = (
    <>
      <a href={href("changes", { q: file })}>Why it is as it is</a>
      <a href={href("timeline", { path: file })}>Its steps</a>
    </>
  );
  return (
    <Page title={path} aside={links}>
      <Loaded read={read}>
        {(shown, warnings) => (
          <>
            <Warnings warnings={warnings} />
            <Panel title="Lines by owner" aside={count(shown.size, "byte")}>
              <Content file={shown} />
            </Panel>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Content({ file }: { file: TimelinecmdOwnedFile }) {
  switch (file.state) {
    case "binary":
      return <Empty text="This is a binary file, so it has no lines." />;
    case "large":
      return <Empty text="This file is too large for Belay to follow its lines." />;
    case "deleted":
      return <Empty text="This file has been deleted. Its steps show what it held, and can bring it back." />;
  }
  if (file.total === 0) {
    return <Empty text="This file is empty." />;
  }

  return (
    <>
      <Legend file={file} />
      <Parts file={file} />
      <Lines file={file} />
      <Parts file={file} />
    </>
  );
}

/** Parts is a Pager whose links drop the line or the symbol, since that would choose the page again. */
function Parts({ file: { path, offset, lines, total } }: { file: TimelinecmdOwnedFile }) {
  if (lines.length === total) {
    return null;
  }

  const end = offset + lines.length;
  return (
    <nav class="pager" aria-label="More of this file">
      <span class="muted">
        {lines.length > 0 ? `${(offset + 1).toLocaleString("en")}–${end.toLocaleString("en")}` : "None"} of{" "}
        {count(total, "line")}
      </span>
      {offset > 0 && (
        <a class="button" rel="prev" href={href("file", { path, offset: Math.max(offset - linesOnAPage, 0) })}>
          Previous
        </a>
      )}
      {end < total && (
        <a class="button" rel="next" href={href("file", { path, offset: end })}>
          Next
        </a>
      )}
    </nav>
  );
}
