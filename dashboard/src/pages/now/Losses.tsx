import type { ReportStatus } from "../../api/actions.gen";
import { href } from "../../route";
import { Warnings } from "../../ui/Loaded";
import { Panel, Rows } from "../../ui/layout";
import { LossRow } from "../timeline/LossRow";

export function Losses({ status }: { status: ReportStatus }) {
  const { lost, lost_total: total, stashed } = status;
  const all = <a href={href("timeline")}>{total > lost.length ? `${lost.length} of ${total}: see all` : total}</a>;
  return (
    <>
      {total > 0 && (
        <Panel title="Lost work" aside={all}>
          <Rows>
            {lost.map((loss) => (
              <LossRow key={loss.id} loss={loss} />
            ))}
          </Rows>
        </Panel>
      )}
      <Warnings warnings={stashed} />
    </>
  );
}
