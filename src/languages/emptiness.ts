/** How the names that a change adds are declared on the old code. */
export interface Emptiness {
  /**
   * What an empty function returns. `nothing` is undefined or None. `inert` is a value that can be called, indexed
   * and iterated without an error, so that a test which only uses a result does not fail by crashing.
   */
  returns: "nothing" | "inert";
  /** Fingerprints of declarations that left their old place. Moved or renamed code is old code, and stays whole. */
  moved: ReadonlySet<string>;
}

/** A declaration's text, without its name and layout. */
export function fingerprint(name: string, text: string): string {
  return text
    .split(/([\p{ID_Continue}$]+)/u)
    .filter((part) => part !== name)
    .join("")
    .replace(/\s+/g, "");
}

/** Of the same type and truthy, so that a test of existence passes, yet never the value itself. */
export function otherNumber(value: number, whole: boolean): string {
  if (whole) return value === 1 ? "2" : "1";
  return value === 0.5 ? "0.25" : "0.5";
}

export interface Insertion {
  at: number;
  text: string;
}

export function insertAll(text: string, insertions: readonly Insertion[]): string {
  const sorted = insertions.toSorted((a, b) => a.at - b.at);
  const parts = sorted.map(({ at, text: added }, index) => text.slice(sorted[index - 1]?.at ?? 0, at) + added);
  return parts.join("") + text.slice(sorted.at(-1)?.at ?? 0);
}
