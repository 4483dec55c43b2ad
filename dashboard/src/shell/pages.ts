import type { FunctionComponent } from "preact";
import { Now } from "../pages/now/Now";

/** The sections in the header. Each leads to the page of its name. */
export const sections = ["Now", "Tasks", "Timeline", "Memory", "Changes", "Missions", "System"] as const;

interface PageEntry {
  component: FunctionComponent;
  section?: (typeof sections)[number];
}

/** The pages, by their names in the address. */
export const pages = new Map<string, PageEntry>([
  // pages
  ["now", { component: Now, section: "Now" }],
]);
