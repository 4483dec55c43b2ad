import type { FunctionComponent } from "preact";
import { Now } from "../pages/now/Now";
import { Change } from "../pages/changes/Change";
import { Changes } from "../pages/changes/Changes";
import { File } from "../pages/file/File";
import { Step } from "../pages/timeline/Step";
import { Timeline } from "../pages/timeline/Timeline";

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
  ["timeline", { component: Timeline, section: "Timeline" }],
  ["step", { component: Step, section: "Timeline" }],
  ["file", { component: File, section: "Timeline" }],
  ["changes", { component: Changes, section: "Changes" }],
  ["change", { component: Change, section: "Changes" }],
]);
