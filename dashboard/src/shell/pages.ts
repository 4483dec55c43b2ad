import type { FunctionComponent } from "preact";
import { Change } from "../pages/changes/Change";
import { Changes } from "../pages/changes/Changes";
import { DoctorPage } from "../pages/doctor/DoctorPage";
import { File } from "../pages/file/File";
import { Health } from "../pages/memory/Health";
import { Memory } from "../pages/memory/Memory";
import { MissionPage } from "../pages/mission/MissionPage";
import { MissionsPage } from "../pages/missions/MissionsPage";
import { Now } from "../pages/now/Now";
import { RecordPage } from "../pages/record/RecordPage";
import { ReviewPage } from "../pages/review/ReviewPage";
import { RunPage } from "../pages/run/RunPage";
import { SystemPage } from "../pages/system/SystemPage";
import { Tasks } from "../pages/tasks/Tasks";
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
  ["tasks", { component: Tasks, section: "Tasks" }],
  ["record", { component: RecordPage }],
  ["memory", { component: Memory, section: "Memory" }],
  ["health", { component: Health, section: "Memory" }],
  ["now", { component: Now, section: "Now" }],
  ["timeline", { component: Timeline, section: "Timeline" }],
  ["step", { component: Step, section: "Timeline" }],
  ["file", { component: File, section: "Timeline" }],
  ["changes", { component: Changes, section: "Changes" }],
  ["change", { component: Change, section: "Changes" }],
  ["doctor", { component: DoctorPage, section: "System" }],
  ["mission", { component: MissionPage, section: "Missions" }],
  ["missions", { component: MissionsPage, section: "Missions" }],
  ["run", { component: RunPage, section: "Missions" }],
  ["system", { component: SystemPage, section: "System" }],
  ["review", { component: ReviewPage }],
]);
