import type { ProjectsShownLink } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { Empty, Loaded } from "../../ui/Loaded";
import { Tag } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";
import { Pager, paging, totalOf } from "../../ui/Pager";
import { Advice } from "./Advice";

export function Links() {
  const part = paging("links", 20);
  const read = useRead("link.list", { limit: part.limit, offset: part.offset });

  return (
    <Panel title="Linked projects" aside={read?.ok && totalOf(read.data)}>
      <Loaded read={read}>
        {(list) => (
          <>
            {list.total === 0 && <Empty text="There is none. `belay link add PATH` links one." />}
            <Rows>
              {list.items.map((link) => (
                <Link key={link.name} link={link} />
              ))}
            </Rows>
            <Pager list={list} paging={part} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Link({ link }: { link: ProjectsShownLink }) {
  return (
    <Row
      title={link.name}
      aside={link.fault ? <Tag status="cannot be opened" tone="bad" /> : <Tag status="ok" />}
      details={[link.org && "the organisation's memory", link.nested && "nested", link.path, link.fault]}
    >
      {link.fault && !link.nested && (
        <Advice
          text={`\`belay link remove ${link.name}\` forgets it. If it has moved, \`belay link add PATH\` then links it anew.`}
        />
      )}
    </Row>
  );
}
