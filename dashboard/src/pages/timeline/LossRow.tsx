import { href } from "../../route";
import { Prose } from "../../ui/Loaded";
import { Tag, When } from "../../ui/labels";
import { Row } from "../../ui/layout";
import { Restore } from "./Restore";
import { worktreeName } from "./worktree";

interface Props {
  /** A step with an open loss, as `status` or `timeline` lists it. */
  loss: { id: string; at: string; worktree: string; said?: string };
}

/** LossRow is one of some Rows: what was lost, what Restore would do, and the choices. */
export function LossRow({ loss }: Props) {
  return (
    <Row
      title={<Prose text={loss.said ?? "Work was lost."} />}
      aside={<Tag status="lost" />}
      details={[
        <When key="at" time={loss.at} />,
        `in ${worktreeName(loss.worktree)}`,
        <a key="step" href={href("step", { id: loss.id })}>
          step {loss.id}
        </a>,
      ]}
    >
      <Restore id={loss.id} isLoss />
    </Row>
  );
}
