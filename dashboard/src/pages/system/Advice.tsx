import { Prose } from "../../ui/Loaded";

/** Advice says what a state means, and what to do about it. */
export function Advice({ text }: { text: string }) {
  return (
    <p class="advice">
      <Prose text={text} />
    </p>
  );
}
