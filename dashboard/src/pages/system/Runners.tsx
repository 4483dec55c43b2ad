import { useRead } from "../../api/useRead";
import { Loaded } from "../../ui/Loaded";
import { Tag } from "../../ui/labels";
import { Panel, Row, Rows } from "../../ui/layout";
import { Advice } from "./Advice";

/** Runners are tried once, as the page opens, since no write changes them. */
export function Runners() {
  const read = useRead("mission.preflight", {}, { once: true });
  return (
    <Panel title="Runners" aside="where a mission's phases can run">
      <Loaded read={read}>
        {(list) => (
          <Rows>
            {list.items.map(({ runner, ready, lacks }) => (
              <Row
                key={runner}
                title={runner}
                aside={ready ? <Tag status="ready" /> : <Tag status="not ready" tone="wait" />}
              >
                {lacks.map((lack) => (
                  <Advice key={lack.what} text={`It lacks ${lack.what}. That prevents ${lack.prevents}.`} />
                ))}
                {!ready && (
                  <Advice text={`Only \`--runner ${runner}\` needs it. \`belay mission preflight\` checks again.`} />
                )}
              </Row>
            ))}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}
