// Each visible tab asks once a second whether anything has changed. A stream would hold a connection, and a browser
// has only six for all of a server's tabs.
import { computed, signal } from "@preact/signals";
import type { WebPulse } from "./actions.gen";
import { call, token } from "./client";

const pulseEvery = 1000;
const pulseTimeout = 8000;
const refreshEvery = 15_000; // since leases lapse without a write

export const connection = signal<"connecting" | "live" | "lost" | "needs_token">("connecting");

/** The project and who is looking at it, once the server has said so. */
export const site = signal<WebPulse | undefined>(undefined);

export const isReadOnly = computed(() => site.value?.read_only ?? true);

/** It grows whenever what a page shows may be out of date. */
export const revision = signal(0);

let refreshedAt = Date.now();

export function refresh(): void {
  refreshedAt = Date.now();
  revision.value++;
}

export async function followServer(): Promise<never> {
  await takePulse();
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, pulseEvery));
    if (!document.hidden && connection.value !== "needs_token") {
      await takePulse();
    }
  }
}

export async function signIn(secret: string): Promise<void> {
  sessionStorage.setItem("token", secret);
  token.value = secret;
  await takePulse();
}

/** Forgets the token, and all that was shown or typed with it. */
export function signOut(): void {
  sessionStorage.clear();
  localStorage.clear();
  location.reload();
}

async function takePulse(): Promise<void> {
  const reply = await call<WebPulse>("pulse", { signal: AbortSignal.timeout(pulseTimeout) });
  if (!reply.ok) {
    connection.value = reply.error.code === "unauthorized" ? "needs_token" : "lost";
    return;
  }

  const hasChanged = site.value !== undefined && site.value.state !== reply.data.state;
  const isDue = hasChanged || connection.value === "lost" || Date.now() - refreshedAt > refreshEvery;
  site.value = reply.data;
  connection.value = "live";
  if (isDue) {
    refresh();
  }
}
