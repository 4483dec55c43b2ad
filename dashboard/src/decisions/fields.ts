// A record's own fields differ by its kind, so their types are checked as they are read.
import type { RecordcmdView } from "../api/actions.gen";

export interface RecordProps {
  record: RecordcmdView;
}

export function textOf(record: RecordcmdView, field: string): string {
  const value = record[field];
  return typeof value === "string" ? value : "";
}

export function listOf(record: RecordcmdView, field: string): string[] {
  const value = record[field];
  return Array.isArray(value) ? value.map(String) : [];
}

/** Returns the input that has the server refuse a decision, unless the record is still as it is shown. */
export function asSeen(record: RecordcmdView): { id: string; if_version: number } {
  return { id: record.id, if_version: record.version };
}
