import { plainText } from "../../formats/plain-text.js";

/** Other people's text, for an element's content or a quoted attribute, in HTML or SVG. */
export function htmlText(text: string): string {
  return plainText(text).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
