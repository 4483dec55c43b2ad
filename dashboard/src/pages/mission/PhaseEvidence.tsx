import type { MissionMission, MissionPhase } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { Loaded, Prose } from "../../ui/Loaded";
import { RecordLink, Tag } from "../../ui/labels";
import { Facts, Row, Rows } from "../../ui/layout";
import { Markdown } from "../../ui/Markdown";
import { Evidence, phaseTitle } from "./Evidence";
import "./mission.css";

interface Props {
  missionID: string;
  /** The id of the request for approval. */
  request: string;
}

/** PhaseEvidence shows what a request for a phase's approval is about. */
export function PhaseEvidence({ missionID, request }: Props) {
  const read = useRead("mission.show", { id: missionID });
  return (
    <Loaded read={read}>
      {(mission) => {
        const phase = mission.phases.find((p) => p.request === request);
        return (
          <>
            <p class="muted small">
              Of the mission <RecordLink record={mission} /> <Tag status={mission.status} />
            </p>
            {phase && <ToApprove mission={mission} phase={phase} />}
            {mission.next && phase?.approval?.status !== "waiting" && (
              <p class="callout wait">
                <Prose text={mission.next} />
              </p>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

/** ToApprove shows a phase's task, and the work that an approval of it builds on. */
export function ToApprove({ mission, phase }: { mission: MissionMission; phase: MissionPhase }) {
  const step = mission.graph.find((node) => node.name === phase.name);
  const isBeforeWork = phase.awaits === "leave";
  const work = mission.phases.filter((p) => !p.redone && (p.id === phase.id ? !isBeforeWork : p.status === "passed"));

  return (
    <div class="to-approve">
      <Facts
        facts={{
          "To approve": `${isBeforeWork ? "Running" : "The result of"} the phase ${phase.name}`,
          "Its task": step && <Markdown text={step.task} />,
          Role: step?.role,
          Command: step?.command && <code>{step.command}</code>,
          Risk: step?.risky && "The recipe marks it as risky, so each attempt needs an approval.",
        }}
      />
      <h3>{work.length > 0 ? "The work so far" : "No phase has passed before it."}</h3>
      <Rows>
        {work.map((p) => (
          <Row key={p.id} title={phaseTitle(p)} aside={p.id !== phase.id && <Tag status={p.status} />}>
            <Evidence phase={p} />
          </Row>
        ))}
      </Rows>
    </div>
  );
}
