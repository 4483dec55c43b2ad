import { Diff } from "../../ui/diff/Diff";

/** The most bytes of a diff that a page asks for. */
export const diffBudget = 8 << 20;

interface Props {
  of: { diff: string; remarks?: string[]; diff_cut?: boolean };
}

/** StepDiff shows a diff, and says what is missing from it. */
export function StepDiff({ of: { diff, remarks, diff_cut } }: Props) {
  return (
    <>
      {diff_cut && <p class="callout wait">Only the first 8 MiB of the diff are shown.</p>}
      {remarks && <p class="callout">{remarks.join("\n")}</p>}
      {diff && <Diff patch={diff} />}
    </>
  );
}
