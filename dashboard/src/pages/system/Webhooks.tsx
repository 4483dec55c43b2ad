import type { WebhookListing } from "../../api/actions.gen";
import { useRead } from "../../api/useRead";
import { Empty, Loaded } from "../../ui/Loaded";
import { count, Tag, When } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";
import { Pager, paging, totalOf } from "../../ui/Pager";
import { Advice } from "./Advice";

export function Webhooks() {
  const part = paging("webhooks", 20);
  const read = useRead("webhook.list", { limit: part.limit, offset: part.offset });

  return (
    <Panel title="Webhooks" aside={read?.ok && totalOf(read.data)}>
      <Loaded read={read}>
        {(list) => (
          <>
            {list.total === 0 && <Empty text="There is none. `belay webhook add` makes one." />}
            <Rows>
              {list.items.map((webhook) => (
                <Webhook key={webhook.name} webhook={webhook} />
              ))}
            </Rows>
            <Pager list={list} paging={part} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Webhook({ webhook }: { webhook: WebhookListing }) {
  const { name, fault, failures, gone, retry_at: retryAt, ops_behind: behind } = webhook;
  const state = behind > 0 ? <Tag status="behind" tone="wait" /> : <Tag status="all sent" tone="good" />;
  const advice =
    gone || failures === 0
      ? `\`belay webhook remove ${name}\` removes it, and \`belay webhook add\` makes a new one.`
      : "Nothing is lost. Once the receiver works, `belay webhook deliver` tries at once.";

  return (
    <Row
      title={name}
      aside={fault ? <Tag status={gone ? "gone" : "failing"} tone="bad" /> : state}
      details={[
        webhook.format,
        webhook.to,
        behind > 0 && `${count(behind, "op")} behind`,
        failures > 0 && `${count(failures, "failure")} in a row`,
        retryAt && !gone && ["next try ", <When key="at" time={retryAt} />],
        fault,
      ]}
    >
      {fault && <Advice text={advice} />}
    </Row>
  );
}
