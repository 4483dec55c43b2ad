// The address holds all that a page shows: #/tasks?status=done&offset=50.
import { signal } from "@preact/signals";

export interface Route {
  hash: string;
  page: string;
  query: URLSearchParams;
}

/** Parameters of an address. Those without a value are left out. */
export type Params = Record<string, string | number | undefined>;

export const route = signal(parse(location.hash));

addEventListener("hashchange", () => {
  route.value = parse(location.hash);
});

function parse(hash: string): Route {
  const [page, ...query] = hash.replace(/^#\/?/, "").split("?");
  return { hash, page: page || "now", query: new URLSearchParams(query.join("?")) };
}

/** Returns a parameter of the address, or "". */
export function param(name: string): string {
  return route.value.query.get(name) ?? "";
}

export function href(page: string, params: Params = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    if (value) {
      query.set(name, String(value));
    }
  }
  return query.size > 0 ? `#/${page}?${query}` : `#/${page}`;
}

/** Returns this page's address with some parameters changed. */
export function hrefWith(changes: Params): string {
  return href(route.value.page, { ...Object.fromEntries(route.value.query), ...changes });
}

export function go(address: string): void {
  location.hash = address;
}

/** Returns the address of a record's own page. */
export function recordHref(record: { id: string; kind?: string }): string {
  const hasOwnPage = record.kind === "change" || record.kind === "mission";
  return href(hasOwnPage ? String(record.kind) : "record", { id: record.id });
}
