import { useState } from "preact/hooks";
import { go, href, hrefWith, param } from "../../route";

const fields = { agent: "Agent", task: "Task's id or ref", path: "File, folder or glob" };

export function Filters() {
  const asked = Object.fromEntries(Object.keys(fields).map((name) => [name, param(name)]));
  const address = JSON.stringify(asked);
  const [draft, setDraft] = useState({ over: address, typed: asked });
  const typed = draft.over === address ? draft.typed : asked;

  function submit(event: Event): void {
    event.preventDefault();
    const trimmed = Object.entries(typed).map(([name, text]) => [name, text.trim()]);
    setDraft({ over: "", typed });
    go(hrefWith({ ...Object.fromEntries(trimmed), offset: undefined }));
  }

  return (
    <form class="toolbar step-filters" onSubmit={submit}>
      {Object.entries(fields).map(([name, label]) => (
        <input
          key={name}
          type="search"
          aria-label={label}
          placeholder={label}
          value={typed[name]}
          onInput={(event) => setDraft({ over: address, typed: { ...typed, [name]: event.currentTarget.value } })}
        />
      ))}
      <button type="submit">Filter</button>
      {Object.values(asked).some(Boolean) && <a href={href("timeline")}>Clear</a>}
    </form>
  );
}
