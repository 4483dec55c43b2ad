import { useEffect, useMemo } from "preact/hooks";
import type { ReviewSheet } from "../../api/actions.gen";
import { isReadOnly } from "../../api/live";
import { useRead } from "../../api/useRead";
import { href, param } from "../../route";
import { Empty, Loaded, Warnings } from "../../ui/Loaded";
import { spaced, Tag } from "../../ui/labels";
import { Page, Panel, Split } from "../../ui/layout";
import { useDiffs } from "./diffs";
import { Drafts } from "./drafts";
import { Evidence } from "./Evidence";
import { Files } from "./Files";
import { Comments, Rounds } from "./Rounds";
import { Since } from "./Since";
import { outdated, useSeen } from "./seen";
import { About, Criteria, Lapse, Summary } from "./Task";
import { Verdict } from "./Verdict";
import "./review.css";

/** Files change without a write to the store, so the page asks this often, in milliseconds. */
const lookEvery = 4000;

export function ReviewPage() {
  const id = param("id");
  const read = useRead("task.diff", id ? { id, no_diff: true } : undefined, { every: lookEvery });
  if (!id) {
    return (
      <Page title="Review">
        <Empty text="Choose a task that is in review, on Now or Tasks." />
      </Page>
    );
  }

  return (
    <Loaded read={read}>
      {(sheet, warnings) => (
        <Page title={sheet.title} aside={<Tag status={sheet.status} />}>
          <Warnings warnings={warnings} />
          {sheet.in_review ? <OpenReview sheet={sheet} /> : <PastReview sheet={sheet} />}
        </Page>
      )}
    </Loaded>
  );
}

function OpenReview({ sheet }: { sheet: ReviewSheet }) {
  const diffs = useDiffs(sheet);
  const drafts = useMemo(() => new Drafts(sheet.id), [sheet.id]);
  useEffect(() => drafts.follow(), [drafts]);
  const [kept, keep] = useSeen(sheet.id);
  const shown = diffs?.ok ? diffs.data : undefined;
  const round = sheet.rounds.at(-1)?.id ?? "";

  // The first diff that is shown in a round counts as seen. After that, only the person moves it on.
  useEffect(() => {
    const isNewRound = kept === undefined || (kept.judgedRound !== undefined && kept.judgedRound !== round);
    if (isNewRound && shown?.digest === sheet.digest) {
      keep({ digest: shown.digest, files: shown.files, judgedBefore: kept?.files });
    }
  });

  const seen = isReadOnly.value ? undefined : kept;
  const isBehind = seen !== undefined && seen.digest !== sheet.digest;
  const unseen = isBehind ? outdated(seen.files, sheet.files) : [];
  const sinceVerdict = seen?.judgedBefore && !isBehind ? outdated(seen.judgedBefore, sheet.files) : [];

  const side = (
    <>
      {!isReadOnly.value && (
        <Panel title="Your verdict">
          {seen && shown ? (
            <Verdict
              sheet={sheet}
              digest={seen.digest}
              unseen={unseen.map((file) => file.path)}
              patches={shown.patches}
              drafts={drafts}
              onJudged={() => keep({ digest: seen.digest, files: seen.files, judgedRound: round })}
            />
          ) : (
            <Empty text="You can give one once the diff is shown." />
          )}
        </Panel>
      )}
      <About sheet={sheet} />
    </>
  );

  return (
    <>
      <Split side={side}>
        {isBehind && (
          <Since
            key={seen.digest}
            title="Changed since you looked"
            sheet={sheet}
            files={unseen}
            onRead={({ digest, files }) => keep({ ...seen, digest, files })}
          />
        )}
        <Lapse sheet={sheet} />
        <Summary sheet={sheet} />
        <Criteria sheet={sheet} />
        <Panel title="Rounds">
          <Rounds sheet={sheet} />
        </Panel>
        {sinceVerdict.length > 0 && (
          <Since title="Changed since your last verdict" sheet={sheet} files={sinceVerdict} />
        )}
        {shown && (
          <Panel title="Test evidence">
            <Evidence evidence={shown.evidence} queue={sheet.queue} />
          </Panel>
        )}
      </Split>
      <Loaded read={diffs}>{(all) => <Files diffs={all} drafts={drafts} />}</Loaded>
    </>
  );
}

function PastReview({ sheet }: { sheet: ReviewSheet }) {
  const unsent = new Drafts(sheet.id).written();
  return (
    <Split side={<About sheet={sheet} />}>
      <p class="callout">
        <span>
          This task is {spaced(sheet.status)}, so there is nothing to judge.{" "}
          <a href={href("now")}>See what needs you</a>
        </span>
      </p>
      <Summary sheet={sheet} />
      <Panel title="Rounds">
        <Rounds sheet={sheet} />
      </Panel>
      {unsent.length > 0 && (
        <Panel title="Your comments that were not sent" aside="They are kept for the next round">
          <Comments comments={unsent} />
        </Panel>
      )}
    </Split>
  );
}
