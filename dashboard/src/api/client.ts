// The dashboard works nothing out by itself. It calls the actions that the command line has.
import { signal } from "@preact/signals";
import type { Actions, FaultError } from "./actions.gen";

export type Action = keyof Actions;
export type Input<A extends Action> = Actions[A]["input"];
export type Output<A extends Action> = Actions[A]["output"];

export type Reply<T> = { ok: true; data: T; warnings?: string[] } | { ok: false; error: FaultError };

/** The token is kept for this tab alone, and is no cookie, so no other page can have the browser send it. */
export const token = signal(sessionStorage.getItem("token") ?? "");

/** The failure of a call that got no answer. */
export const noAnswer: FaultError = {
  code: "unreachable",
  message: "the server does not answer",
  hint: "Check that `belay serve` is running.",
  retryable: true,
};

/** Runs an action that only reads. Unlike act, it is no sign of life. */
export function read<A extends Action>(action: A, input: Input<A>): Promise<Reply<Output<A>>> {
  return call(`view/${action}?${new URLSearchParams({ input: JSON.stringify(input) })}`);
}

/** Runs an action in the person's name. */
export function act<A extends Action>(action: A, input: Input<A>): Promise<Reply<Output<A>>> {
  return call(`api/v1/${action}`, { method: "POST", body: JSON.stringify(input) });
}

export async function call<T>(path: string, request: RequestInit = {}): Promise<Reply<T>> {
  const headers: HeadersInit = token.value ? { Authorization: `Bearer ${token.value}` } : {};
  try {
    const response = await fetch(path, { ...request, headers });
    return await response.json();
  } catch {
    return { ok: false, error: noAnswer };
  }
}
