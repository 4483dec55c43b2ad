import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { FaultError } from "../api/actions.gen";
import type { Reply } from "../api/client";
import { isReadOnly, refresh } from "../api/live";
import { isMisled } from "../steady";
import { Failure } from "./Loaded";
import { announce } from "./Notice";
import { useDraft } from "./useDraft";
import "./Decide.css";

export interface Choice {
  label: string;
  tone?: "primary" | "danger";
  /** Carries the choice out, with the typed text. It sends what was seen too, so that the server can refuse. */
  run: (text: string) => Promise<Reply<unknown>>;
}

interface Props {
  /** What is decided, such as a record's id. Typed text is kept under it. */
  subject: string;
  /** The version or digest that is shown. A new one can be decided anew. */
  seen?: string | number;
  /** The label of a field for text, if the choices take any. */
  prompt?: string;
  choices: Choice[];
  /** Shows a refusal, in place of its message and hint. */
  explain?: (error: FaultError) => ComponentChildren;
}

type Outcome = { kind: "done"; label: string } | { kind: "refused"; error: FaultError } | { kind: "moved" };

/** Decide offers the choices on one subject, and takes one of them at most. Every write goes through it. */
export function Decide(props: Props) {
  if (isReadOnly.value) {
    return null;
  }
  return <Choices key={props.subject} {...props} />;
}

function Choices({ subject, seen, prompt, choices, explain }: Props) {
  const [text, setText] = useDraft(subject);
  const [latest, setLatest] = useState<{ seen: Props["seen"]; outcome: Outcome }>();
  const [isSending, setIsSending] = useState(false);
  const isSendingNow = useRef(false); // state would only show at the next render, which a second click can precede

  const isDecided = latest?.outcome.kind === "done" && latest.seen === seen;
  const outcome = latest?.outcome.kind === "done" && !isDecided ? undefined : latest?.outcome;

  async function choose(choice: Choice, button: HTMLElement, click: MouseEvent): Promise<void> {
    // The second click of a double click may land on what the first one brought up.
    if (isSendingNow.current || isDecided || click.detail > 1) {
      return;
    }
    if (isMisled(button, click)) {
      setLatest({ seen, outcome: { kind: "moved" } });
      return;
    }

    isSendingNow.current = true;
    setIsSending(true);
    const reply = await choice.run(text.trim());
    isSendingNow.current = false;
    setIsSending(false);

    if (reply.ok) {
      setText("");
      setLatest({ seen, outcome: { kind: "done", label: choice.label } });
      announce(`Done: ${choice.label}`, reply.warnings);
    } else {
      setLatest({ seen, outcome: { kind: "refused", error: reply.error } });
      announce(`Not done: ${reply.error.message}`);
    }
    refresh();
  }

  return (
    <div class="decide" data-steady data-decides={subject}>
      {prompt && (
        <textarea
          aria-label={prompt}
          placeholder={prompt}
          rows={1}
          value={text}
          readOnly={isDecided}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      )}
      <div class="buttons">
        {choices.map((choice) => (
          <button
            key={choice.label}
            type="button"
            class={choice.tone}
            data-subject={`${subject} ${seen}`}
            aria-disabled={isSending || isDecided}
            onClick={(event) => choose(choice, event.currentTarget, event)}
          >
            {choice.label}
          </button>
        ))}
      </div>
      {outcome?.kind === "done" && <p class="outcome good">Done: {outcome.label}</p>}
      {outcome?.kind === "moved" && (
        <p class="outcome wait" role="alert">
          The page changed as you chose, so nothing was decided. Look again, and choose.
        </p>
      )}
      {outcome?.kind === "refused" && (explain?.(outcome.error) ?? <Failure error={outcome.error} />)}
    </div>
  );
}
