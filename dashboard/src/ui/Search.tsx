import { useState } from "preact/hooks";
import { go, hrefWith, param } from "../route";

interface Props {
  label: string;
  /** The address's parameter that holds the text. */
  name?: string;
}

/** Search puts its text into the address, and starts the list over. The key / leads to a page's first one. */
export function Search({ label, name = "q" }: Props) {
  const asked = param(name);
  const [typed, setTyped] = useState({ over: asked, text: asked });
  const text = typed.over === asked ? typed.text : asked;

  function submit(event: Event): void {
    event.preventDefault();
    setTyped({ over: text.trim(), text: text.trim() });
    go(hrefWith({ [name]: text.trim(), offset: undefined }));
  }

  return (
    <form class="search" onSubmit={submit}>
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={text}
        onInput={(event) => setTyped({ over: asked, text: event.currentTarget.value })}
      />
      <button type="submit">Search</button>
    </form>
  );
}
