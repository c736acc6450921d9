import { hashOf } from "./hash-of.js";

/** Latin letters that Unicode does not split into a base and an accent. */
const folded: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", đ: "d", ð: "d", þ: "th", ł: "l", ı: "i" };

/** Lower-case ASCII words joined by hyphens. A title with none is known by its hash, so that any script gets a slug. */
export function slugOf(title: string, maxLength: number): string {
  const words = title
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}'’]/gu, "")
    .replace(/[ßæœøđðþłı]/g, (letter) => folded[letter] ?? letter)
    .match(/[a-z0-9]+/g);
  const slug = words?.join("-") ?? `feature-${hashOf(title.normalize("NFC").trim()).slice(0, 6)}`;
  if (slug.length <= maxLength) return slug;
  const lastBreak = slug.lastIndexOf("-", maxLength);
  return slug.slice(0, lastBreak > 0 ? lastBreak : maxLength);
}
