import { Visible } from "../../ui/diff/Visible";

const named = 5;

/** Paths names a few files within a sentence, and counts the rest. */
export function Paths({ paths }: { paths: string[] }) {
  const parts = paths.slice(0, named).flatMap((path) => [
    ", ",
    <code key={path}>
      <Visible text={path} />
    </code>,
  ]);
  return (
    <>
      {parts.slice(1)}
      {paths.length > named && ` and ${paths.length - named} more`}
    </>
  );
}
