import { Conflicts } from "./Conflicts";
import type { RecordProps } from "./fields";
import { NoteDecision } from "./NoteDecision";
import { ProposalDecision } from "./ProposalDecision";
import { RequestAnswer } from "./RequestAnswer";
import "./decisions.css";

/** RecordDecision shows whatever can be decided on a record, with the evidence that its title and body lack. */
export function RecordDecision({ record }: RecordProps) {
  const isNote = "contradicts" in record;
  return (
    <>
      <Conflicts record={record} />
      {record.kind === "request" && <RequestAnswer record={record} />}
      {record.kind === "proposal" && <ProposalDecision record={record} />}
      {isNote && <NoteDecision record={record} />}
    </>
  );
}
