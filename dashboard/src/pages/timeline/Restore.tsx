import { useState } from "preact/hooks";
import type { TimelinecmdPreview } from "../../api/actions.gen";
import { act } from "../../api/client";
import { useRead } from "../../api/useRead";
import { type Choice, Decide } from "../../ui/Decide";
import { Failure, Loaded, Warnings } from "../../ui/Loaded";
import { count } from "../../ui/labels";
import { diffBudget, StepDiff } from "./StepDiff";
import "./timeline.css";

interface Props {
  id: string;
  /** Whether the step has an open loss, which can be dismissed too. */
  isLoss: boolean;
}

/** Restore shows what taking a step back would do, and does just that. */
export function Restore({ id, isLoss }: Props) {
  const [paths, setPaths] = useState<string[]>();
  const read = useRead("timeline.show", { id, paths, restore: true, budget: diffBudget });

  function choicesFor({ digest, files }: TimelinecmdPreview): Choice[] {
    const choices: Choice[] = [];
    if (digest && files.length > 0) {
      choices.push({ label: "Restore", tone: "primary", run: () => act("restore", { id, paths, digest }) });
    }
    if (isLoss) {
      choices.push({ label: "Dismiss the loss", tone: "danger", run: () => act("timeline.dismiss", { id }) });
    }
    return choices;
  }

  return (
    <Loaded read={read}>
      {({ restore }, warnings) =>
        restore && (
          <div class="restore">
            <Warnings warnings={warnings} />
            <Preview preview={restore} />
            {restore.clean && (
              <button type="button" onClick={() => setPaths(restore.clean)}>
                Preview the {count(restore.clean.length, "file")} without a conflict
              </button>
            )}
            {paths && (
              <button type="button" onClick={() => setPaths(undefined)}>
                Preview all files again
              </button>
            )}
            <Decide subject={id} seen={restore.digest ?? "refused"} choices={choicesFor(restore)} />
          </div>
        )
      }
    </Loaded>
  );
}

function Preview({ preview }: { preview: TimelinecmdPreview }) {
  if (preview.refusal) {
    return <Failure error={preview.refusal} />;
  }
  if (preview.files.length === 0) {
    return <p>There is nothing to restore: the files are already so.</p>;
  }

  const staged = preview.files.filter((file) => file.op === "stage").map((file) => file.path);
  return (
    <>
      <p>Restore would do this, and keep the edits that came later:</p>
      {staged.length > 0 && <p class="callout">It stages the old version of {staged.join(", ")}.</p>}
      <section class="preview" aria-label="Preview">
        <StepDiff of={preview} />
      </section>
    </>
  );
}
