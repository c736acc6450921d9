// The board runs this in a browser.

/** Control characters other than tab and newline, and the marks that reorder text. */
export const hiddenMarks = /[^\P{Cc}\t\n]|\p{Bidi_Control}/gu;

/** Names them, as `<U+202E>`, where a reader has to know that they are there. A line may end in a carriage return. */
export function spellHidden(text: string): string {
  const nameOf = (mark: string): string => `<U+${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`;
  return text.replace(/\r$/gm, "").replace(hiddenMarks, nameOf);
}
