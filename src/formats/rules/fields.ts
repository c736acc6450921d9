import * as z from "zod/mini";

// A check's message names what is expected, and finishes the fix "make it …".

export const filledText = z.string().check(z.regex(/\S/, "text that is not blank"));

export const texts = z.array(z.string());

export const timestamp = z.iso.datetime({ offset: true, error: "a time with its zone, such as 2026-03-26T10:00:00Z" });

export const score = z.number().check(z.gte(0), z.lte(10));

/** Unicode classes take a millisecond to compile, which an ASCII name need not wait for. */
const isFileName = (id: string): boolean =>
  /^\w[\w.+-]*$/.test(id) || /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.+-]*$/u.test(id);
const reserved = /\.\.|\.$|\.lock$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** An id that becomes part of a file's and a branch's name, on any system. */
export const safeId = z.string().check(
  z.refine((id) => isFileName(id) && !reserved.test(id) && new TextEncoder().encode(id).length <= 200, {
    error: "a name that is safe for a file and a branch: letters, digits, - and _, at most 200 bytes",
    params: { code: "unsafe_id" },
  }),
);

/** A list that may be left out, but not be wrong. */
export function listOf<Item extends z.ZodMiniType>(item: Item) {
  return z._default(z.array(item), () => []);
}

/** Prose that only informs: a lone string is a list of one, and any other item is kept as its JSON. */
export const notes = z.pipe(
  z.optional(z.unknown()),
  z.transform((given) => [given ?? []].flat().map((item) => (typeof item === "string" ? item : JSON.stringify(item)))),
);

/** A field that nothing rests on. When it is missing or wrong, `fallback` stands in. */
export function orElse<Field extends z.ZodMiniType>(field: Field, fallback: z.core.util.NoUndefined<z.output<Field>>) {
  return z._default(z.catch(field, fallback), fallback);
}

/** Like orElse, with nothing to stand in. */
export function ifValid<Field extends z.ZodMiniType>(field: Field) {
  return z.optional(z.catch(z.optional(field), undefined));
}

export function described<Field extends z.ZodMiniType>(description: string, field: Field): Field {
  return field.check(z.describe(description));
}
