import type { ReportStatus } from "../../api/actions.gen";
import { href } from "../../route";
import { Prose, Warnings } from "../../ui/Loaded";
import { Tag, When } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";

export function Losses({ status }: { status: ReportStatus }) {
  const { lost, lost_total: total, stashed } = status;
  const all = <a href={href("timeline")}>{total > lost.length ? `${lost.length} of ${total}: see all` : total}</a>;
  return (
    <>
      {total > 0 && (
        <Panel title="Lost work" aside={all}>
          <Rows>
            {lost.map((loss) => (
              <Row
                key={loss.id}
                title={<a href={href("timeline")}>{loss.paths.join(", ")}</a>}
                aside={<Tag status="lost" />}
                details={[<When key="at" time={loss.at} />]}
              >
                <Prose text={loss.said} />
              </Row>
            ))}
          </Rows>
        </Panel>
      )}
      <Warnings warnings={stashed} />
    </>
  );
}
