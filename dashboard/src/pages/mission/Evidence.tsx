import type { MissionPhase, MissionProof } from "../../api/actions.gen";
import { Log } from "../../ui/Log";
import { RecordLink, shortID, Tag } from "../../ui/labels";
import { Facts } from "../../ui/layout";
import { Markdown } from "../../ui/Markdown";

/** The names of proofs that are no plain words. */
const proofNames: Record<string, string> = { gate: "checks", leave: "approval to run" };

export function phaseTitle(phase: MissionPhase): string {
  return phase.cycle > 1 ? `${phase.name}, cycle ${phase.cycle}` : phase.name;
}

/** Evidence shows all that is kept of what a phase did, and of how that was judged. */
export function Evidence({ phase }: { phase: MissionPhase }) {
  const proofs = phase.proofs ?? [];
  const isWhyAProof = proofs.some((proof) => proof.detail === phase.why);

  return (
    <div class="phase-evidence">
      <Facts
        facts={{
          Answer: phase.answer && <Answer text={phase.answer} />,
          Changed: phase.changed?.map((path) => [<code key={path}>{path}</code>, " "]),
          Commit: phase.commit && <code>{shortID(phase.commit)}</code>,
          Kept: phase.kept,
          Measured: phase.measure !== undefined && `${phase.measure} ${phase.unit ?? ""}`,
          "Tasks filed": phase.filed?.map((id) => [<RecordLink key={id} record={{ id }} />, " "]),
          ...Object.fromEntries(proofs.map((proof) => [proofName(proof), <Proof key={proof.test} proof={proof} />])),
          "Why not": phase.why && !isWhyAProof && <Log text={phase.why} />,
        }}
      />
    </div>
  );
}

function proofName({ test }: MissionProof): string {
  const name = proofNames[test] ?? test;
  return name.charAt(0).toUpperCase() + name.slice(1);
}

/** A harness answers in Markdown, and a plain command with what it printed. */
function Answer({ text }: { text: string }) {
  return isForTerminal(text) ? <Log text={text} /> : <Markdown text={text} />;
}

function Proof({ proof }: { proof: MissionProof }) {
  const isOutput = !proof.passed || proof.detail.includes("\n") || isForTerminal(proof.detail);
  return (
    <>
      <Tag status={proof.passed ? "passed" : "failed"} /> {isOutput ? <Log text={proof.detail} /> : proof.detail}
    </>
  );
}

function isForTerminal(text: string): boolean {
  return text.includes("\x1b") || /\r(?!\n)/.test(text);
}
