// A list's filters. Each is a parameter of the address, and changing one starts the list over.
import { useState } from "preact/hooks";
import { go, hrefWith, type Params, param } from "../route";
import "./Filters.css";

export function filterHref(changes: Params): string {
  return hrefWith({ ...changes, offset: undefined });
}

interface Props {
  /** The address's parameter. */
  name: string;
  label: string;
}

/** Choose offers some values, each with its label. The empty value is no filter. */
export function Choose({ name, label, options }: Props & { options: [string, string][] }) {
  return (
    <select
      class="filter"
      aria-label={label}
      value={param(name)}
      onChange={(event) => go(filterHref({ [name]: event.currentTarget.value }))}
    >
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** Word takes a word, once Enter is pressed or the field is left. */
export function Word(props: Props) {
  const asked = param(props.name);
  const [typed, setTyped] = useState<{ over: string; text: string }>();

  function apply(text: string): void {
    go(filterHref({ [props.name]: text.trim() }));
  }

  if (typed && typed.over !== asked) {
    setTyped(undefined);
  }
  return (
    <input
      class="filter"
      aria-label={props.label}
      placeholder={props.label}
      value={typed?.text ?? asked}
      onInput={(event) => setTyped({ over: asked, text: event.currentTarget.value })}
      onChange={(event) => apply(event.currentTarget.value)}
    />
  );
}

/** Clear takes some filters away, if any of them is set. */
export function Clear({ names }: { names: string[] }) {
  if (!names.some(param)) {
    return null;
  }
  return <a href={filterHref(Object.fromEntries(names.map((name) => [name, undefined])))}>Clear</a>;
}
