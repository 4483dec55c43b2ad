import { signal } from "@preact/signals";
import { connection } from "../api/live";
import { hasNews } from "../steady";
import "./Notice.css";

const shownFor = 8000;

const announcement = signal<string[]>([]);
let timer: number | undefined;

/** Tells of an outcome, which may have taken its subject off the page. */
export function announce(text: string, warnings: string[] = []): void {
  announcement.value = [text, ...warnings];
  clearTimeout(timer);
  timer = setTimeout(() => {
    announcement.value = [];
  }, shownFor);
}

/** Notices lie over the page and let the pointer through, so that they move and hide no button. */
export function Notices() {
  return (
    <div class="notices" role="status">
      {connection.value === "lost" && (
        <p class="bad">The connection to the server is lost, so this page may be out of date. Trying again…</p>
      )}
      {hasNews.value && <p>There is news. It shows when the pointer leaves the buttons.</p>}
      {announcement.value.map((text) => (
        <p key={text}>{text}</p>
      ))}
    </div>
  );
}
