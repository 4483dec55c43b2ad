import type { MissionMission, MissionPhase } from "../../api/actions.gen";
import { hrefWith } from "../../route";
import { Empty } from "../../ui/Loaded";
import { count, Tag, When } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";
import { Evidence, phaseTitle } from "./Evidence";

const answers: Record<string, string> = { accepted: "approved", rejected: "rejected", expired: "expired" };

/** A phase waits until an engine acts on its approval, but the person's part ends with the answer. */
export function statusOf(phase: MissionPhase): string {
  return answers[phase.approval?.status ?? ""] ?? phase.status;
}

export function Phases({ mission }: { mission: MissionMission }) {
  return (
    <Panel title="Evidence" aside={count(mission.phases.length, "phase")}>
      {mission.phases.length === 0 && <Empty text="No phase has begun." />}
      <Rows>
        {mission.phases.map((phase) => (
          <Row
            key={phase.id}
            title={phaseTitle(phase)}
            aside={<Tag status={statusOf(phase)} />}
            details={[
              mission.graph.find((node) => node.name === phase.name)?.role,
              <When key="at" time={phase.at} />,
              phase.runner !== "local" && phase.runner,
              phase.redone && "done again later",
              phase.awaits === "work" && "it waits to be done by hand",
              phase.awaits === "verdict" && "it waits for a verdict",
              ...(phase.runs ?? []).map((run) => (
                <a key={run.assignment} href={hrefWith({ run: run.assignment })}>
                  log of {run.agent}
                </a>
              )),
            ]}
          >
            <Evidence phase={phase} />
          </Row>
        ))}
      </Rows>
    </Panel>
  );
}
