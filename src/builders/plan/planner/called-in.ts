export function mentions(text: string, name: string): boolean {
  return text.split(/[^\p{L}\p{N}_$]+/u).includes(name);
}

/** The names that a text calls as plain functions. */
export function calledIn(text: string): Set<string> {
  return new Set(text.match(/(?<![\w$.])[\w$]+(?=\()/g));
}
