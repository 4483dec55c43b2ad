import type { ReportBoard, ReportColumn } from "../../api/actions.gen";

/** Returns a column for every task. The board has those that wait for a person's review apart from the others. */
export function taskColumns({ columns, needs_person }: ReportBoard): ReportColumn[] {
  const reviews = needs_person.filter(({ name }) => name === "reviews");
  const forPerson = reviews.map((column) => ({ ...column, name: "in_human_review" }));
  return columns.flatMap((column) => (column.name === "in_review" ? [column, ...forPerson] : [column]));
}
