// A kind's own fields have no fixed types.

export function textOf(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value, null, 2) : String(value);
}

export function listOf(value: unknown): string[] {
  if (value === undefined || value === null || value === "") {
    return [];
  }
  return Array.isArray(value) ? value.map(textOf) : [textOf(value)];
}
