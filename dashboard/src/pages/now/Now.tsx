import { useRead } from "../../api/useRead";
import { Loaded, Warnings } from "../../ui/Loaded";
import { Page, Split } from "../../ui/layout";
import { AtWork, Denials } from "./AtWork";
import { Counts } from "./Counts";
import { Losses } from "./Losses";
import { Needs } from "./Needs";
import { Cost, Landed, MergeQueue, Paused, pageSize, Running } from "./Progress";
import "./Now.css";

/** Now is the morning screen: what needs a person, and then how the work goes. */
export function Now() {
  const read = useRead("status", { limit: pageSize });
  const status = read?.ok ? read.data : undefined;

  const side = (
    <>
      <Loaded read={read}>
        {(first, warnings) => (
          <>
            <Warnings warnings={warnings} />
            <Paused pauses={first.paused} />
            <MergeQueue first={first} />
            <Running first={first} />
            <Landed first={first} />
            <Cost spent={first.spent} />
          </>
        )}
      </Loaded>
      <AtWork />
    </>
  );
  return (
    <Page title="Now" aside={<Counts />}>
      <Split side={side}>
        {status && <Losses status={status} />}
        <Needs hasLosses={status !== undefined && status.lost_total > 0} />
        <Denials />
      </Split>
    </Page>
  );
}
