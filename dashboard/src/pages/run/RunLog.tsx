import { useEffect, useState } from "preact/hooks";
import type { DispatchShownAssignment } from "../../api/actions.gen";
import { type Read, useRead } from "../../api/useRead";
import { Empty, Prose } from "../../ui/Loaded";
import { Log } from "../../ui/Log";
import "./run.css";

const logBytes = 100_000;
const followEvery = 1000;

/** Reads a run with the end of its log. While it runs, its log grows without a write. */
export function useRun(id: string | undefined): Read<DispatchShownAssignment> {
  const [isRunning, setIsRunning] = useState(true);
  const input = id === undefined ? undefined : { id, log: logBytes };
  const read = useRead("dispatch.show", input, { every: isRunning ? followEvery : undefined });

  useEffect(() => {
    if (read !== undefined) {
      setIsRunning(read.ok && read.data.status === "running");
    }
  }, [read]);
  return read;
}

export function RunLog({ run }: { run: DispatchShownAssignment }) {
  if (run.log === "") {
    const text = run.log_file ? "It has printed nothing." : "There is no output on this machine.";
    return <Empty text={text} />;
  }
  return (
    <div class="run-log">
      <Log key={run.id} text={run.log} isCut={run.log_cut} follow={run.status === "running"} />
      {run.log_cut && (
        <p class="muted small">
          <Prose text={`All of it is in \`${run.log_file}\`.`} />
        </p>
      )}
    </div>
  );
}
