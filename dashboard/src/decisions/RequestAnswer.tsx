import { act } from "../api/client";
import { PhaseEvidence } from "../pages/mission/PhaseEvidence";
import { type Choice, Decide } from "../ui/Decide";
import { When } from "../ui/labels";
import { asSeen, listOf, type RecordProps, textOf } from "./fields";
import "./decisions.css";

/** RequestAnswer takes the answer to a request, or says what became of it. */
export function RequestAnswer({ record }: RecordProps) {
  const { decision } = record;
  if (decision === undefined) {
    return null;
  }
  if (decision.status === "resolved") {
    return (
      <>
        <p class="callout good">
          <span>
            Answered by {decision.by}: <strong>{textOf(record, "answer")}</strong>
          </span>
        </p>
        {decision.approval && <PhaseEvidence missionID={textOf(record, "task")} request={record.id} />}
      </>
    );
  }

  const seen = asSeen(record);
  const withdraw: Choice = { label: "Withdraw", tone: "danger", run: () => act("request.withdraw", seen) };
  const whileContested = record.conflicted ? [withdraw] : [];
  if (decision.status !== "waiting") {
    return (
      <div class="decision">
        <p class="callout">{decision.status === "expired" ? expired : `This request was ${decision.status}.`}</p>
        {record.conflicted && <Decide subject={record.id} seen={record.version} choices={whileContested} />}
      </div>
    );
  }

  const options = listOf(record, "options").map(
    (answer): Choice => ({ label: answer, run: (note) => act("request.resolve", { ...seen, answer, note }) }),
  );
  const free: Choice = { label: "Answer", tone: "primary", run: (answer) => answerFreely(seen, answer) };
  return (
    <div class="decision" data-steady>
      {decision.approval && (
        <>
          <PhaseEvidence missionID={textOf(record, "task")} request={record.id} />
          <p class="muted small">
            The request expires <When time={textOf(record, "expires_at")} />
          </p>
        </>
      )}
      <Decide
        subject={record.id}
        seen={record.version}
        prompt={options.length > 0 ? "A note" : "Your answer"}
        choices={[...(options.length > 0 ? options : [free]), ...whileContested]}
      />
    </div>
  );
}

const expired = "This request has expired. Resuming its mission asks anew.";

/** An answer is one line, so any further ones go with it as its note. */
function answerFreely(seen: ReturnType<typeof asSeen>, text: string) {
  const [answer = "", ...rest] = text.split("\n");
  return act("request.resolve", { ...seen, answer, note: rest.join("\n").trim() });
}
