import { token } from "../api/client";
import { connection, signOut, site } from "../api/live";
import { href, route } from "../route";
import { Tag } from "../ui/labels";
import { pages, sections } from "./pages";

export function Header() {
  const isSignedIn = connection.value !== "needs_token";
  const shown = isSignedIn ? site.value : undefined;
  const current = pages.get(route.value.page)?.section;

  return (
    <header class="top">
      <a class="brand" href={href("now")}>
        Belay <span class="muted">{shown?.project}</span>
      </a>
      <nav aria-label="Pages">
        {sections.map((section) => (
          <a key={section} href={href(section.toLowerCase())} aria-current={section === current ? "page" : undefined}>
            {section}
          </a>
        ))}
      </nav>
      <div class="toolbar">
        <span class="muted">{shown?.caller}</span>
        {shown?.read_only && <Tag status="read-only" />}
        {connection.value === "live" && <Tag status="live" tone="good" />}
        {connection.value === "lost" && <Tag status="offline" tone="bad" />}
        {isSignedIn && token.value && (
          <button type="button" onClick={signOut}>
            Sign out
          </button>
        )}
      </div>
    </header>
  );
}
