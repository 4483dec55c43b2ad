import type { RoleContent, RoleFile, RoleRole } from "../api/actions.gen";
import { act } from "../api/client";
import { useRead } from "../api/useRead";
import { Decide } from "../ui/Decide";
import { Loaded } from "../ui/Loaded";
import { Facts } from "../ui/layout";
import { asSeen, type RecordProps } from "./fields";

/** ProposalDecision shows all that a proposal holds, as plain text, since that is what agents will be given. */
export function ProposalDecision({ record }: RecordProps) {
  const read = useRead("proposal.show", { id: record.id });
  const seen = asSeen(record);
  const isUndecided = record.status === "waiting" || record.conflicts.some((conflict) => conflict.decided_by);

  return (
    <Loaded read={read}>
      {({ content, status, approver, reason }) => (
        <div class="decision">
          {content && <Content content={content} />}
          {isUndecided ? (
            <Decide
              subject={record.id}
              seen={record.version}
              prompt="Why, if you refuse it"
              choices={[
                { label: "Approve", tone: "primary", run: () => act("proposal.approve", seen) },
                { label: "Refuse", tone: "danger", run: (why) => act("proposal.reject", { ...seen, reason: why }) },
              ]}
            />
          ) : (
            <p class="callout">{status === "accepted" ? `Approved by ${approver}` : `Refused: ${reason}`}</p>
          )}
        </div>
      )}
    </Loaded>
  );
}

function Content({ content: { plan, roster, role, skill = [] } }: { content: RoleContent }) {
  return (
    <>
      <Text heading="Plan" text={plan} />
      <Text heading="Roster" text={roster} />
      {role && <Role role={role} />}
      {skill.map((file) => (
        <SkillFile key={file.path} file={file} />
      ))}
    </>
  );
}

function Role({ role }: { role: RoleRole }) {
  const facts = {
    Harness: role.harness,
    Tools: role.tools?.join(", "),
    Skills: role.skills?.join(", "),
    "Writes files": role.writes === undefined ? undefined : String(role.writes),
  };
  return (
    <>
      <h3>The role {role.name}</h3>
      <Facts facts={facts} />
      <Text heading="Prompt" text={role.prompt} />
    </>
  );
}

function SkillFile({ file }: { file: RoleFile }) {
  const heading = file.executable ? `${file.path} (executable)` : file.path;
  return <Text heading={heading} text={file.base64 ? "(This file is not text.)" : file.text || "(empty)"} />;
}

function Text({ heading, text }: { heading: string; text: string | undefined }) {
  if (!text) {
    return null;
  }
  return (
    <>
      <h3>{heading}</h3>
      <pre>{text}</pre>
    </>
  );
}
