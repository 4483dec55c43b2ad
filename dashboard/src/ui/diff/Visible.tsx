// Characters that show as nothing, or that reorder their neighbours, can make code read as other than it runs.

const invisible = /((?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]|(?! )\p{Zs})/u;

export function hasInvisible(text: string): boolean {
  return invisible.test(text);
}

/** Visible shows a text with each such character named. */
export function Visible({ text }: { text: string }) {
  const parts = text.split(invisible);
  return <>{parts.map((part, index) => (index % 2 === 0 ? part : named(part)))}</>;
}

function named(character: string) {
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return <span class="invisible">{character === "\r" ? "CR" : `U+${code.padStart(4, "0")}`}</span>;
}
