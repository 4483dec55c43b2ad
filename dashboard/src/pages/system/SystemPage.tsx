import { useRead } from "../../api/useRead";
import { href } from "../../route";
import { Page, Panel } from "../../ui/layout";
import { Links } from "./Links";
import { Runners } from "./Runners";
import { Store } from "./Store";
import { Webhooks } from "./Webhooks";
import { Workers } from "./Workers";
import "./system.css";

export function SystemPage() {
  const status = useRead("status", { limit: 1 });
  return (
    <Page title="System">
      <div class="system">
        <div class="stack">
          <Store status={status} />
          <Links />
          <Webhooks />
          <Panel title="Doctor">
            <p>
              <a href={href("doctor")}>Run the doctor</a> to verify the store and each harness's hooks. It reads the
              whole log, which can take a while.
            </p>
          </Panel>
        </div>
        <div class="stack">
          <Workers pauses={status?.ok ? status.data.paused : []} />
          <Runners />
        </div>
      </div>
    </Page>
  );
}
