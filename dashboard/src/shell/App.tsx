import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { noAnswer } from "../api/client";
import { connection, site } from "../api/live";
import { param, route } from "../route";
import { Empty, Failure } from "../ui/Loaded";
import { Page } from "../ui/layout";
import { Notices } from "../ui/Notice";
import { Header } from "./Header";
import { pages } from "./pages";
import { keepPosition } from "./position";
import { SignIn } from "./SignIn";
import "./App.css";

export function App() {
  const main = useRef<HTMLElement>(null);

  // Another page or record starts afresh. Other parameters, such as a filter, keep the focus where it is.
  const place = `${route.value.page} ${param("id")}`;
  // biome-ignore lint/correctness/useExhaustiveDependencies: it runs for each new place
  useEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [place]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it runs for each new address
  useEffect(keepPosition, [route.value.hash]);

  useEffect(() => {
    addEventListener("keydown", focusSearch);
    return () => removeEventListener("keydown", focusSearch);
  }, []);

  return (
    <>
      <Header />
      <main ref={main} class="stack" tabIndex={-1} data-shows={route.value.hash}>
        <Content key={place} />
      </main>
      <Notices />
    </>
  );
}

function Content() {
  const [crash] = useErrorBoundary(console.error);
  if (crash) {
    return <Failure error={{ message: `this page cannot be shown: ${crash}`, hint: "Reload it, and report this." }} />;
  }
  if (connection.value === "needs_token") {
    return <SignIn />;
  }
  if (site.value === undefined) {
    return connection.value === "lost" ? <Failure error={noAnswer} /> : <p class="loading">Loading…</p>;
  }

  const page = pages.get(route.value.page);
  if (page === undefined) {
    return (
      <Page title="There is no such page">
        <Empty text="Choose one from the list above." />
      </Page>
    );
  }
  return <page.component />;
}

function focusSearch(event: KeyboardEvent): void {
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
  const search = document.querySelector<HTMLElement>("input[type=search]");
  if (event.key === "/" && !isTyping && search) {
    event.preventDefault();
    search.focus();
  }
}
