import { hrefWith, param } from "../route";
import "./Pager.css";

export interface Paging {
  limit: number;
  offset: number;
  /** The address's parameter that holds the offset. */
  name: string;
}

/** Returns the part of a list that the address asks for. Two lists on a page need two names. */
export function paging(name = "offset", limit = 50): Paging {
  const offset = Number(param(name));
  return { name, limit, offset: Number.isSafeInteger(offset) && offset > 0 ? offset : 0 };
}

interface Props {
  list: { items: unknown[]; total: number; total_capped?: boolean };
  paging: Paging;
}

/** Pager says which part of a list is shown, unless that is all of it, and leads to the rest. */
export function Pager({ list, paging: { name, limit, offset } }: Props) {
  const end = offset + list.items.length;
  const mayHaveMore = list.total_capped === true && list.items.length === limit;
  const hasNext = end < list.total || mayHaveMore;
  if (offset === 0 && !hasNext) {
    return null;
  }

  const range = list.items.length > 0 ? `${(offset + 1).toLocaleString("en")}–${end.toLocaleString("en")}` : "None";
  const previous = Math.max(list.items.length > 0 ? offset - limit : 0, 0);
  return (
    <nav class="pager" aria-label="More of this list">
      <span class="muted">
        {range} of {totalOf(list)}
      </span>
      {offset > 0 && (
        <a class="button" rel="prev" href={hrefWith({ [name]: previous })}>
          Previous
        </a>
      )}
      {hasNext && (
        <a class="button" rel="next" href={hrefWith({ [name]: end })}>
          Next
        </a>
      )}
    </nav>
  );
}

export function totalOf(list: { total: number; total_capped?: boolean }): string {
  const total = list.total.toLocaleString("en");
  return list.total_capped ? `over ${total}` : total;
}
