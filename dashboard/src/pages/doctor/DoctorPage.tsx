import { useState } from "preact/hooks";
import { useRead } from "../../api/useRead";
import { Loaded, Prose } from "../../ui/Loaded";
import { count, Tag } from "../../ui/labels";
import { Page, Panel, Row, Rows } from "../../ui/layout";

export function DoctorPage() {
  const [round, setRound] = useState(0);
  const again = (
    <button type="button" onClick={() => setRound(round + 1)}>
      Check again
    </button>
  );
  return (
    <Page title="Doctor" aside={again}>
      <Checks key={round} />
    </Page>
  );
}

/** The doctor reads the whole log, so it is asked only once. */
function Checks() {
  const read = useRead("doctor", {}, { once: true });
  const checks = read?.ok ? read.data.checks : [];
  const faults = checks.filter((check) => !check.ok);

  return (
    <Panel title="Checks" aside={read?.ok && `${faults.length} of ${count(checks.length, "check")} failed`}>
      <Loaded read={read}>
        {() => (
          <Rows>
            {[...faults, ...checks.filter((check) => check.ok)].map((check) => (
              <Row
                key={check.name + check.detail}
                title={check.name}
                aside={<Tag status={check.status} tone={check.ok ? undefined : "bad"} />}
                details={[check.detail && <Prose key="detail" text={check.detail} />]}
              >
                {check.hint && <Prose text={check.hint} />}
              </Row>
            ))}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}
