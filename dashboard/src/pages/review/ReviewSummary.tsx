import { useRead } from "../../api/useRead";
import { href } from "../../route";
import { Loaded } from "../../ui/Loaded";
import { count } from "../../ui/labels";
import { Panel } from "../../ui/layout";
import { Paths } from "./Paths";
import { Rounds } from "./Rounds";
import "./review.css";

/** ReviewSummary is for a task's page. It has no verdicts, which are given where the diff is. */
export function ReviewSummary({ id }: { id: string }) {
  const read = useRead("task.diff", { id, no_diff: true });
  return (
    <Loaded read={read}>
      {(sheet) =>
        (sheet.in_review || sheet.rounds.length > 0) && (
          <Panel title="Review" aside={sheet.in_review && count(sheet.files.length, "file")}>
            {sheet.in_review && (
              <p class="toolbar">
                <a class="button primary" href={href("review", { id: sheet.id })}>
                  Open the review
                </a>
                <span>
                  {sheet.lapsed ? "Its pass has lapsed. " : `It needs a ${sheet.needs}. `}
                  <Paths paths={sheet.files.map((file) => file.path)} />
                </span>
              </p>
            )}
            <Rounds sheet={{ ...sheet, summary: "" }} />
          </Panel>
        )
      }
    </Loaded>
  );
}
