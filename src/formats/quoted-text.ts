import { plainText } from "./plain-text.js";

/** Specs store these, so they never change. */
const [opening, closing] = ["<other-peoples-text>", "</other-peoples-text>"];

/**
 * Marks text as other people's, such as an issue or a review. The mark is part of the text, so that it follows it into
 * every file and prompt, and nothing in the text can end it. Quoting twice changes nothing.
 */
export function quote(text: string): string {
  const plain = plainText(text).trim();
  const inner = isQuoted(plain) && plain.endsWith(closing) ? unquoted(plain) : plain;
  return inner && `${opening}\n${inner.replace(/<(?=[\s/]*other-peoples-text)/gi, "&lt;")}\n${closing}`;
}

export const isQuoted = (text = ""): boolean => text.startsWith(opening);

export function unquoted(text: string): string {
  return isQuoted(text) ? text.slice(opening.length, -closing.length).trim() : text;
}
