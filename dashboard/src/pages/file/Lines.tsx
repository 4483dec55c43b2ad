import { useEffect, useMemo, useRef } from "preact/hooks";
import type { TimelinecmdOwnedFile, TimelinecmdRun } from "../../api/actions.gen";
import { href } from "../../route";
import { highlight, languageOf } from "../../ui/highlight";
import { count, shortID } from "../../ui/labels";
import "./Lines.css";

const colours = 6;

interface Props {
  file: TimelinecmdOwnedFile;
}

function colourOf(file: TimelinecmdOwnedFile, owner: string): string {
  const place = file.owners.findIndex((share) => share.owner === owner);
  return place < 0 ? "" : `owner-${place % colours}`;
}

export function Legend({ file }: Props) {
  const unknown = file.owners.reduce((left, share) => left - share.lines, file.total);
  return (
    <ul class="owner-legend" aria-label="Owners">
      {file.owners.map(({ owner, lines }) => (
        <li key={owner} class={colourOf(file, owner)}>
          {owner} <span class="muted">{count(lines, "line")}</span>
        </li>
      ))}
      {unknown > 0 && (
        <li>
          No known owner <span class="muted">{count(unknown, "line")}</span>
        </li>
      )}
    </ul>
  );
}

/** Lines shows each run of lines beside its owner's name. */
export function Lines({ file }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const coloured = useMemo(() => highlight(file.lines, languageOf(file.path)), [file.lines, file.path]);
  const { first = 0, last = 0 } = file.focus ?? {};

  // biome-ignore lint/correctness/useExhaustiveDependencies: it runs for each new line that is asked for
  useEffect(() => {
    box.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
  }, [first]);

  return (
    <div class="owned-lines" ref={box}>
      {file.runs.map((run) => (
        <div key={run.first} class={`run ${colourOf(file, run.owner)}`}>
          <Origin path={file.path} run={run} />
          <div>
            {numbersOf(run).map((number) => (
              <div key={number} class="line" aria-current={number >= first && number <= last ? "location" : undefined}>
                <a href={href("changes", { q: `${file.path}:${number}` })} title="Why is this line here?" tabIndex={-1}>
                  {number}
                </a>
                <span>{coloured[number - 1 - file.offset]}</span>
              </div>
            ))}
          </div>
        </div>
      ))}
    </div>
  );
}

function numbersOf({ first, last }: TimelinecmdRun): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

function Origin({ path, run }: { path: string; run: TimelinecmdRun }) {
  const owner = run.certainty === "likely" ? `${run.owner} (likely)` : run.owner;
  return (
    <div class="origin">
      <span title={owner || run.commit_title} class={owner ? "" : "muted"}>
        {owner || run.commit_title || "No known owner"}
      </span>
      {run.commit && (
        <span class="commit muted" title={run.commit_title}>
          {shortID(run.commit)}
        </span>
      )}
      {run.step && (
        <a href={href("step", { id: run.step })} aria-label={`Step of line ${run.first}`}>
          step
        </a>
      )}
      <a href={href("changes", { q: `${path}:${run.first}` })} aria-label={`Why line ${run.first}`}>
        why
      </a>
    </div>
  );
}
