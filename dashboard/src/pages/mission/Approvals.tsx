import type { MissionApproval, MissionMission } from "../../api/actions.gen";
import { act } from "../../api/client";
import { Decide } from "../../ui/Decide";
import { Tag } from "../../ui/labels";
import { Panel } from "../../ui/layout";
import { ToApprove } from "./PhaseEvidence";
import { statusOf } from "./Phases";

/** Approvals shows each that a phase waits with. */
export function Approvals({ mission }: { mission: MissionMission }) {
  return mission.phases.map((phase) => {
    const { request, approval } = phase;
    if (request === undefined || approval === undefined) {
      return null;
    }

    const seen = { id: request, if_version: approval.version };
    const resolve = (answer: string) => (note: string) => act("request.resolve", { ...seen, answer, note });
    return (
      <Panel key={request} title={`Approval of ${phase.name}`} aside={<Tag status={statusOf(phase)} />}>
        <ToApprove mission={mission} phase={phase} />
        {approval.status === "waiting" ? (
          <Decide
            subject={request}
            seen={approval.version}
            prompt="A note"
            choices={[
              { label: "Approve", tone: "primary", run: resolve("approve") },
              { label: "Refuse", tone: "danger", run: resolve("refuse") },
            ]}
          />
        ) : (
          <p>{outcomeOf(approval)}</p>
        )}
      </Panel>
    );
  });
}

function outcomeOf({ status, by, note }: MissionApproval): string {
  if (status === "expired") {
    return "The request has expired. It is asked again when the mission is resumed.";
  }
  const answer = `${status === "accepted" ? "Approved" : "Refused"} by ${by}`;
  return note ? `${answer}: ${note}` : `${answer}.`;
}
