import type { MissionMission } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { href, hrefWith, param } from "../../route";
import { CostChart } from "../../ui/CostChart";
import { Graph } from "../../ui/Graph";
import { Empty, Loaded, Prose, Warnings } from "../../ui/Loaded";
import { Log } from "../../ui/Log";
import { RecordLink, shortID, Tag, When } from "../../ui/labels";
import { Facts, Page, Panel, Split } from "../../ui/layout";
import { Markdown } from "../../ui/Markdown";
import { RunLog, useRun } from "../run/RunLog";
import { Runs } from "../run/Runs";
import { Approvals } from "./Approvals";
import { Phases, statusOf } from "./Phases";

export function MissionPage() {
  const read = useRead("mission.show", { id: param("id") });
  const shown = read?.ok ? read.data : undefined;

  return (
    <Page title={shown?.title ?? "Mission"} aside={shown && <Tag status={shown.status} />}>
      <Loaded read={read}>
        {(mission, warnings) => (
          <>
            <Warnings warnings={warnings} />
            <Mission mission={mission} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Mission({ mission }: { mission: MissionMission }) {
  const latest = useRead("dispatch.list", mission.task ? { task: mission.task, limit: 1 } : undefined);
  const runID = param("run") || (latest?.ok ? latest.data.items[0]?.id : undefined);

  const side = (
    <>
      <About mission={mission} />
      <Panel title="Cost over time">
        <CostChart spendings={mission.phases.flatMap((phase) => phase.runs ?? [])} />
      </Panel>
      {mission.task && <Runs task={mission.task} current={runID} hrefOf={(run) => hrefWith({ run })} />}
    </>
  );
  return (
    <>
      <Standing mission={mission} />
      <PhaseGraph mission={mission} />
      <Split side={side}>
        <Approvals mission={mission} />
        {mission.goal !== mission.title && (
          <Panel title="Goal">
            <Markdown text={mission.goal} />
          </Panel>
        )}
        <Phases mission={mission} />
        <MissionLog runID={runID} />
      </Split>
    </>
  );
}

/** Standing says why a mission has stopped, and how it goes on. */
function Standing({ mission: { status, reason = "", next, phases } }: { mission: MissionMission }) {
  if (!reason && !next) {
    return null;
  }

  const [headline, ...rest] = reason.split("\n");
  const isInEvidence = phases.some((phase) => phase.why && !phase.redone);
  return (
    <div class={`callout ${status === "failed" ? "bad" : "wait"}`}>
      {headline && <strong class="sentence">{headline}</strong>}
      {rest.length > 0 && (isInEvidence ? <code>… {rest.at(-1)}</code> : <Log text={rest.join("\n")} />)}
      {next && <Prose text={next} />}
    </div>
  );
}

function PhaseGraph({ mission }: { mission: MissionMission }) {
  const nodes = mission.graph.map(({ name, status }) => {
    const phase = mission.phases.find((p) => p.name === name && !p.redone);
    return { id: name, title: name, status: phase ? statusOf(phase) : status };
  });
  const edges = mission.graph.flatMap((node) => node.after.map((from) => ({ from, to: node.name })));
  return (
    <Panel title="Phases">
      <Graph label="Phases" nodes={nodes} edges={edges} />
    </Panel>
  );
}

function MissionLog({ runID }: { runID: string | undefined }) {
  const read = useRun(runID);
  const link = read?.ok && <a href={href("run", { id: read.data.id })}>{read.data.title}</a>;
  return (
    <Panel title="Log" aside={link}>
      {runID === undefined ? (
        <Empty text="No worker has run yet." />
      ) : (
        <Loaded read={read}>{(run) => <RunLog run={run} />}</Loaded>
      )}
    </Panel>
  );
}

function About({ mission }: { mission: MissionMission }) {
  return (
    <Panel title="About">
      <Facts
        facts={{
          ID: <code>{shortID(mission.id)}</code>,
          Recipe: mission.recipe,
          Written: <When time={mission.at} />,
          Time: `${Math.round(mission.spent.time_ms / 1000).toLocaleString("en")} s`,
          Task: mission.task && <RecordLink record={{ id: mission.task }} />,
          Branch: mission.branch && <code>{mission.branch}</code>,
          Worktree: mission.worktree && <code>{mission.worktree}</code>,
        }}
      />
    </Panel>
  );
}
