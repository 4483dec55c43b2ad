import type { ReviewFile, ReviewSheet } from "../../api/actions.gen";
import { Decide } from "../../ui/Decide";
import { FileDiff } from "../../ui/diff/FileDiff";
import { Empty, Loaded } from "../../ui/Loaded";
import { count } from "../../ui/labels";
import { Panel } from "../../ui/layout";
import { type Diffs, useDiffs } from "./diffs";

interface Props {
  title: string;
  sheet: ReviewSheet;
  /** The files that have changed, as they were seen. */
  files: ReviewFile[];
  /** Is given the version that this showed, once the person says that they have read it. */
  onRead?: (shown: Diffs) => void;
}

/** Since shows the difference between what the person saw and what there is now. */
export function Since({ title, sheet, files, onRead }: Props) {
  const diffs = useDiffs(sheet, files);

  return (
    <Panel title={title} aside={count(files.length, "file")}>
      <Loaded read={diffs}>
        {(shown) => (
          <div class="diff">
            {shown.patches.map((file, index) => (
              <FileDiff key={file.path} file={file} index={index} />
            ))}
            {shown.patches.length === 0 && <Empty text="No line has changed, only which files are the task's." />}
            {onRead && (
              <Decide
                subject={`changes to ${sheet.id}`}
                seen={shown.digest}
                choices={[
                  {
                    label: "Mark these changes as read",
                    run: async () => {
                      onRead(shown);
                      return { ok: true, data: undefined };
                    },
                  },
                ]}
              />
            )}
          </div>
        )}
      </Loaded>
    </Panel>
  );
}
